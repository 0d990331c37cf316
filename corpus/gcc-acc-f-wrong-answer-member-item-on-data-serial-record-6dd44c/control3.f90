program main
  implicit none
  type rec
    integer, allocatable :: u(:, :)
  end type
  type(rec) :: r
  integer :: k, l
  integer(8) :: h
  allocate(r%u(1, 1))
  !$acc data copy(r)
  !$acc data copy(r%u)
  !$acc end data
  deallocate(r%u)
  allocate(r%u(2, 2))
  r%u = 1
  !$acc serial copyin(r%u)
  r%u(2, 2) = 0
  !$acc end serial
  h = 0
  do l = lbound(r%u, 2), ubound(r%u, 2)
    do k = lbound(r%u, 1), ubound(r%u, 1)
      h = mod(31*h + r%u(k, l), 1000000007_8)
    end do
  end do
  print '(a,1x,i0)', 'r.u', h
  !$acc end data
end program
