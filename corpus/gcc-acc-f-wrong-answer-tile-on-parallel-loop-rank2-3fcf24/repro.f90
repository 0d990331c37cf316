program main
  implicit none
  integer :: i, j, a(25, 5)
  !$acc parallel loop tile(*, 3)
  do i = 1, 5
    do j = 1, 25
      a(j, i) = i
    end do
  end do
  print '(a,1x,i0)', 'a', sum(a)
end program
