program main
  implicit none
  type rec
    integer, allocatable :: u(:)
  end type
  type(rec) :: r
  integer :: k
  integer(8) :: h
  allocate(r%u(1))
  !$acc data copy(r)
  !$acc data copy(r%u)
  !$acc end data
  deallocate(r%u)
  allocate(r%u(2))
  r%u = 1
  !$acc serial copy(r%u)
  r%u(2) = 0
  !$acc end serial
  h = 0
  do k = lbound(r%u, 1), ubound(r%u, 1)
    h = mod(31*h + r%u(k), 1000000007_8)
  end do
  print '(a,1x,i0)', 'r.u', h
  !$acc end data
end program
