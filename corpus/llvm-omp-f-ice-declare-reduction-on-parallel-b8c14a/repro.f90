program main
  implicit none
  real(8) :: s
  !$omp declare reduction(plus: real(8): omp_out = omp_out + omp_in) initializer(omp_priv = 0)
  s = 1
  !$omp parallel reduction(plus: s)
  !$omp end parallel
end program
