program main
  implicit none
  !$omp target parallel
  !$omp masked
  continue
  !$omp end masked
  !$omp barrier
  !$omp end target parallel
end program
