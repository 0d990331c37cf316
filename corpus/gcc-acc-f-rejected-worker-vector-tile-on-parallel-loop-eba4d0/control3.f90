program main
  implicit none
  integer :: i
  !$acc parallel loop gang worker vector
  do i = 1, 2
  end do
end program
