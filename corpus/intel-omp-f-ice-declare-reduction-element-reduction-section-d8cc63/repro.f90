program main
  implicit none
  integer :: a(2)
  !$omp declare reduction(plus: integer: omp_out = omp_out + omp_in) initializer(omp_priv = 0)
  a = 1
  !$omp parallel reduction(plus: a(2))
  !$omp end parallel
end program
