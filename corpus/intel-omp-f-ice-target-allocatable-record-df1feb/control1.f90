program main
  implicit none
  !$omp target
  !$omp end target
end program
