program main
  implicit none
  integer :: s, v
  integer, allocatable :: u
  allocate(u)
  v = 8
  !$omp target map(tofrom: u, s, v)
  s = v
  !$omp end target
  print '(a,1x,i0)', 's', s
end program
