program main
  implicit none
  integer :: i, s
  do i = 1, 2
    s = iachar(achar(55))
  end do
end program
