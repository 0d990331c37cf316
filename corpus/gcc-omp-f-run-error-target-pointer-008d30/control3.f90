program main
  implicit none
  integer, allocatable :: p(:)
  allocate(p(1))
  !$omp target map(tofrom: p)
  !$omp end target
end program
