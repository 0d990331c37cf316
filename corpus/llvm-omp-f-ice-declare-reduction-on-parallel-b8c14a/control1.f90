program main
  implicit none
  real(8) :: s
  s = 1
  !$omp parallel
  !$omp end parallel
end program
