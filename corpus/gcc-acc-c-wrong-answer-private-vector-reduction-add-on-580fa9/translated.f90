program main
  implicit none
  integer :: i, j, a(3), s
  !$acc parallel loop private(s)
  do i = 1, 2
    s = 1
    !$acc loop vector reduction(+: s) tile(1)
    do j = 1, 2
      s = s + 1
    end do
    a(i + 1) = s
  end do
  print '(a,1x,i0)', 'a', a(3)
end program
