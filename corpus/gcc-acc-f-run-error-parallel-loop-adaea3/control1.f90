program main
  implicit none
  integer :: b, i, a(0)
  !$acc parallel loop
  do i = 1, 0
    a(i) = b
  end do
end program
