program main
  implicit none
  integer :: s
  s = 1
  !$omp target map(tofrom: s)
  !$omp end target
end program
