program main
  implicit none
  integer, pointer :: p(:)
  allocate(p(1))
  !$omp target map(tofrom: p)
  !$omp end target
end program
