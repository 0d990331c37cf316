program main
  implicit none
  integer :: a(2), i, s
  s = 8
  !$omp target map(tofrom: s)
  !$omp parallel do shared(a) default(firstprivate)
  do i = 1, 1
    a(1) = s
  end do
  !$omp end target
  print '(a,1x,i0)', 'a', a(1)
end program
