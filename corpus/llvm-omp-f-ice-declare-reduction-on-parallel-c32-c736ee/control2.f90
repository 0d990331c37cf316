program main
  implicit none
  complex :: s
  s = 1
  !$omp parallel reduction(+: s)
  !$omp end parallel
end program
