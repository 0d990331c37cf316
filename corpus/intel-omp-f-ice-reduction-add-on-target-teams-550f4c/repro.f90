program main
  implicit none
  integer :: s
  integer, allocatable :: t
  s = 1
  allocate(t)
  t = 0
  !$omp target teams reduction(+: s) reduction(+: t)
  !$omp end target teams
end program
