program main
  implicit none
  integer :: s
  !$omp target teams private(s)
  s = 1
  !$omp end target teams
end program
