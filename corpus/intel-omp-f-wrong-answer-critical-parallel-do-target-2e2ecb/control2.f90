program main
  implicit none
  integer :: i, s
  !$omp target map(tofrom: s) thread_limit(1)
  s = 1
  !$omp parallel do
  do i = 1, 1
    !$omp critical
    !$omp end critical
    s = 2
  end do
  !$omp end target
  print '(a,1x,i0)', 's', s
end program
