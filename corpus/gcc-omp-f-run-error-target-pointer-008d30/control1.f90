program main
  implicit none
  integer, pointer :: p(:)
  allocate(p(1))
  !$omp target
  !$omp end target
end program
