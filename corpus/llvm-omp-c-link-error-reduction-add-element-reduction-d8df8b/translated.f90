module defs
  implicit none
  integer :: a1(2)
end module

program main
  use defs
  implicit none
  a1(2) = 1
  !$omp target teams reduction(+: a1(2))
  !$omp end target teams
end program
