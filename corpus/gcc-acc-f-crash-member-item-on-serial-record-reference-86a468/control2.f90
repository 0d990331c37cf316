program main
  implicit none
  integer :: s, a(2)
  integer, allocatable :: r(:)
  allocate(r(1))
  r = 1
  !$acc serial copy(r)
  s = r(1)
  a(1) = s
  !$acc end serial
end program
