program main
  implicit none
  integer :: b(0), i, a(0)
  !$acc parallel loop
  do i = 1, 0
    a(i) = b(i)
  end do
end program
