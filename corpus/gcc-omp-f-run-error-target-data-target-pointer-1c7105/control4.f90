program main
  implicit none
  integer :: p(2)
  !$omp target data map(tofrom: p(2:2))
  !$omp target
  p(2) = 1
  !$omp end target
  !$omp end target data
end program
