program main
  implicit none
  integer, allocatable :: r
  !$omp target map(tofrom: r)
  !$omp end target
end program
