program main
  implicit none
  integer :: a(1)
  a = 1
  !$omp teams reduction(+: a)
  !$omp end teams
end program
