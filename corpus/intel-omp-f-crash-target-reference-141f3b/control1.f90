program main
  implicit none
  integer, allocatable :: s
  allocate(s)
  !$omp target map(tofrom: s)
  s = 1
  !$omp end target
end program
