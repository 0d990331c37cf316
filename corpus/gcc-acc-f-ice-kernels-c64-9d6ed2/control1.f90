program main
  implicit none
  integer :: s, i, t
  s = 0
  !$acc kernels
  do i = 1, 2
    t = s
  end do
  !$acc end kernels
end program
