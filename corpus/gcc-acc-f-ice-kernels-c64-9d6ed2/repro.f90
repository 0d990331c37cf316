program main
  implicit none
  integer :: s, i, t
  s = 0
  !$acc kernels
  do i = 1, 2
    t = int(merge((1d0, 0d0), (0d0, 0d0), s /= 0))
  end do
  !$acc end kernels
end program
