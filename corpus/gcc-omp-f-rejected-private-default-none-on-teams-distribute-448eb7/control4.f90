program main
  implicit none
  integer, allocatable :: s
  !$omp teams private(s) default(none)
  !$omp end teams
end program
