program main
  implicit none
  logical :: a(2)
  a = .true.
  !$omp target teams reduction(.and.: a)
  !$omp end target teams
end program
