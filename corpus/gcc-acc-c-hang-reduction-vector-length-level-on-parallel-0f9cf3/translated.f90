program main
  implicit none
  integer(2) :: s
  integer :: i
  s = 1
  !$acc parallel loop copy(s) reduction(+: s) vector_length(64) gang vector
  do i = 1, 2
  end do
end program
