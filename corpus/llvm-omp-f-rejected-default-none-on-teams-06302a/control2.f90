program main
  implicit none
  !$omp teams default(none)
  !$omp parallel
  !$omp end parallel
  !$omp end teams
end program
