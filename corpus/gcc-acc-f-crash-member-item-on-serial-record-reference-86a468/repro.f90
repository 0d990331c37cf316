program main
  implicit none
  type rec
    integer, allocatable :: u(:)
  end type
  integer :: s, a(2)
  type(rec) :: r
  allocate(r%u(1))
  r%u = 1
  !$acc serial copy(r%u)
  s = r%u(1)
  a(1) = s
  !$acc end serial
end program
