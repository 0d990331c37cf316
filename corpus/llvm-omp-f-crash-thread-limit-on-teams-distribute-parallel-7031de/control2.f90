program main
  implicit none
  !$omp teams thread_limit(1)
  !$omp end teams
end program
