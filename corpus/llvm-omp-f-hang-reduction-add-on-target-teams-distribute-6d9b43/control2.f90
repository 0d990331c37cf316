program main
  implicit none
  integer :: s
  s = 1
  !$omp teams reduction(+: s)
  !$omp end teams
end program
