program main
  implicit none
  !$omp target parallel
  !$omp critical
  !$omp end critical
  !$omp end target parallel
end program
