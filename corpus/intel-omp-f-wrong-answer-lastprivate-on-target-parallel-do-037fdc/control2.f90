program main
  implicit none
  integer :: i, s
  !$omp target map(tofrom: s)
  !$omp parallel do lastprivate(s)
  do i = 1, 2
    s = 8
  end do
  !$omp end target
  print '(a,1x,i0)', 's', s
end program
