program main
  implicit none
  integer :: s, t
  !$omp target update from(s)
  !$omp target data map(tofrom: t)
  !$omp taskwait
  !$omp end target data
end program
