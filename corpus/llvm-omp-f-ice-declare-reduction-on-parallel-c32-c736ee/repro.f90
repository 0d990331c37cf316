program main
  implicit none
  complex :: s
  !$omp declare reduction(plus: complex: omp_out = omp_out + omp_in) initializer(omp_priv = 0)
  s = 1
  !$omp parallel reduction(plus: s)
  !$omp end parallel
end program
