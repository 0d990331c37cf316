program main
  implicit none
  integer :: s, i
  !$omp target map(tofrom: s)
  !$omp teams distribute lastprivate(s)
  do i = 1, 2
    s = 8
  end do
  !$omp end target
  print '(a,1x,i0)', 's', s
end program
