program main
  implicit none
  integer :: s
  !$omp target update from(s) nowait
  !$omp taskwait
end program
