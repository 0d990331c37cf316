program main
  implicit none
  !$omp parallel sections
  !$omp section
  !$omp target
  !$omp parallel sections
  !$omp section
  !$omp end parallel sections
  !$omp end target
  !$omp end parallel sections
end program
