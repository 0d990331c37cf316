program main
  implicit none
  integer :: s, i, t
  s = 0
  !$acc kernels
  do i = 1, 2
    t = merge(1, 0, s /= 0)
  end do
  !$acc end kernels
end program
