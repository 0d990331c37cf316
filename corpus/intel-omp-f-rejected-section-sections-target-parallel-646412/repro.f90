program main
  implicit none
  !$omp parallel sections
  !$omp section
  !$omp target parallel
  !$omp sections
  !$omp section
  !$omp end sections
  !$omp end target parallel
  !$omp end parallel sections
end program
