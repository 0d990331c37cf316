program main
  implicit none
  integer :: i
  !$acc parallel loop gang vector tile(1)
  do i = 1, 2
  end do
end program
