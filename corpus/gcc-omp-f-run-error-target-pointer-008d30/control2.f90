program main
  implicit none
  integer :: p(1)
  !$omp target map(tofrom: p)
  !$omp end target
end program
