program main
  implicit none
  !$omp target parallel
  !$omp end target parallel
end program
