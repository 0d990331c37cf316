program main
  implicit none
  integer :: i, s
  !$omp target parallel do lastprivate(s) map(tofrom: s)
  do i = 1, 2
    s = 8
  end do
  print '(a,1x,i0)', 's', s
end program
