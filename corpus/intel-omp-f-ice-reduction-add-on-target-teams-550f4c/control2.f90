program main
  implicit none
  integer :: s, t
  s = 1
  t = 0
  !$omp target teams reduction(+: s) reduction(+: t)
  !$omp end target teams
end program
