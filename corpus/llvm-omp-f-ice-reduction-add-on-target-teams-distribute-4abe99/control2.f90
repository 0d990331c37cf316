program main
  implicit none
  integer :: a(2)
  a = 1
  !$omp target teams reduction(+: a)
  !$omp end target teams
end program
