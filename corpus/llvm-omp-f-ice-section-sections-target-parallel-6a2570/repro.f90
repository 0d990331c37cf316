program main
  implicit none
  !$omp target parallel
  !$omp sections
  !$omp section
  !$omp end sections
  !$omp end target parallel
end program
