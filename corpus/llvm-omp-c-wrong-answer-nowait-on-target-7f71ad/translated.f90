program main
  implicit none
  integer :: a(2)
  !$omp target depend(out: a) nowait
  a(1) = 8
  !$omp end target
  !$omp target update from(a) depend(out: a)
  print '(a,1x,i0)', 'a', a(1)
end program
