program main
  implicit none
  integer :: s
  s = 1
  !$omp target teams nowait reduction(+: s)
  !$omp end target teams
  !$omp taskwait
end program
