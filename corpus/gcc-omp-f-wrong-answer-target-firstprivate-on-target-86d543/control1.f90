program main
  implicit none
  integer :: a(1)
  integer, allocatable :: s
  allocate(s)
  s = 8
  !$omp target
  a(1) = s
  !$omp end target
  print '(a,1x,i0)', 'a', a(1)
end program
