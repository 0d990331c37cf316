program main
  implicit none
  complex :: s
  integer :: i
  !$acc parallel loop gang private(s)
  do i = 1, 2
    s = 1
  end do
  !$acc parallel copy(s)
  !$acc end parallel
end program
