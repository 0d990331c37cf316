program main
  implicit none
  integer :: s
  s = 1
  !$omp target teams reduction(+: s)
  !$omp end target teams
end program
