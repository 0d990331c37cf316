program main
  implicit none
  integer, allocatable :: s
  allocate(s)
  !$omp target
  s = 1
  !$omp end target
end program
