program main
  implicit none
  integer :: a(2)
  a = 1
  !$omp parallel reduction(+: a(2))
  !$omp end parallel
end program
