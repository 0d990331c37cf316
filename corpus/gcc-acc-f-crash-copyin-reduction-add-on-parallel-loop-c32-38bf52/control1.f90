program main
  implicit none
  complex :: s
  integer :: i, n
  s = 1
  n = 0
  !$acc parallel loop copy(s) reduction(+: s)
  do i = 1, n
  end do
end program
