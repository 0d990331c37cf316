program main
  implicit none
  integer :: a(2)
  a = 1
  !$omp parallel
  !$omp end parallel
end program
