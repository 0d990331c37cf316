program main
  implicit none
  !$omp parallel sections
  !$omp section
  !$omp target parallel
  !$omp end target parallel
  !$omp end parallel sections
end program
