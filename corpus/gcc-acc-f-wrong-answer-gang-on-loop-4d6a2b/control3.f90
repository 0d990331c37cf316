program main
  implicit none
  integer :: a(2), s, i, t, j
  !$acc serial private(s)
  s = 1
  !$acc loop worker private(t) reduction(+: s)
  do i = 1, 2
    t = 1
    !$acc loop reduction(+: s) reduction(iand: t)
    do j = 0, 1
    end do
    a(i) = t
  end do
  !$acc end serial
  print '(a,1x,i0)', 'a', sum(a)
end program
