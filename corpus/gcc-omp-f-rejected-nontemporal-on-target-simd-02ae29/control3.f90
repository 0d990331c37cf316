program main
  implicit none
  integer :: s
  !$omp target map(tofrom: s)
  !$omp end target
end program
