program main
  implicit none
  integer :: i, s
  !$omp target map(tofrom: s)
  s = 1
  !$omp parallel do
  do i = 1, 1
    s = 2
  end do
  !$omp end target
  print '(a,1x,i0)', 's', s
end program
