program main
  implicit none
  !$omp parallel sections
  !$omp section
  !$omp target
  !$omp end target
  !$omp end parallel sections
end program
