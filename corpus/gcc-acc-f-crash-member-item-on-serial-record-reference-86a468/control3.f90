program main
  implicit none
  integer :: s, a(2)
  integer, allocatable :: u(:)
  allocate(u(1))
  u = 1
  !$acc serial copy(u)
  s = u(1)
  a(1) = s
  !$acc end serial
end program
