program main
  implicit none
  type rec
    integer, pointer :: u(:)
  end type
  type(rec) :: r
  integer :: s, k
  allocate(r%u(5))
  do k = lbound(r%u, 1), ubound(r%u, 1)
    r%u(k) = mod(k - lbound(r%u, 1), 7) + 1
  end do
  !$acc serial copy(s, r%u)
  s = 0
  r%u(1) = 0
  !$acc end serial
  print '(a,1x,i0)', 'r.u', sum(r%u)
end program
