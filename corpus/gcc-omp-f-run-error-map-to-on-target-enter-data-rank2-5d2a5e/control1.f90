program main
  implicit none
  integer :: a(2)
  !$omp target enter data map(to: a)
  a = 1
  !$omp target
  a(2) = 1
  !$omp end target
  !$omp target update from(a(2:2))
  print '(a,1x,i0)', 'a', sum(a)
end program
