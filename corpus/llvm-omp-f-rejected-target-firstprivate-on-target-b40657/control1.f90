program main
  implicit none
  integer :: s
  !$omp target map(tofrom: s)
  s = 1
  !$omp end target
  !$omp target
  !$omp end target
end program
