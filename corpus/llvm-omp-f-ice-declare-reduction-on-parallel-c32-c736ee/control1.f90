program main
  implicit none
  complex :: s
  s = 1
  !$omp parallel
  !$omp end parallel
end program
