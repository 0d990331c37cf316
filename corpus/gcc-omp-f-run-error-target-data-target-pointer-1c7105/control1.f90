program main
  implicit none
  integer, pointer :: p(:)
  allocate(p(2))
  !$omp target
  p(2) = 1
  !$omp end target
end program
