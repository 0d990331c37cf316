program main
  implicit none
  integer, allocatable :: r(:)
  integer :: s, k
  allocate(r(5))
  do k = lbound(r, 1), ubound(r, 1)
    r(k) = mod(k - lbound(r, 1), 7) + 1
  end do
  !$acc serial copy(s, r)
  s = 0
  r(1) = 0
  !$acc end serial
  print '(a,1x,i0)', 'r', sum(r)
end program
