program main
  implicit none
  integer :: i, s
  do i = 1, 2
    s = 1
  end do
end program
