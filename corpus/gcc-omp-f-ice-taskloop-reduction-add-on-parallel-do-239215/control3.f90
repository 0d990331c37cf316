program main
  implicit none
  integer, allocatable :: s
  allocate(s)
  s = 1
  !$omp parallel reduction(+: s)
  !$omp end parallel
end program
