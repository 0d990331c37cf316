program main
  implicit none
  integer :: s, i, t
  !$omp declare reduction(plus: integer: omp_out = omp_out + omp_in) initializer(omp_priv = 0)
  s = 1
  t = 1
  !$omp target
  !$omp loop reduction(plus: t) reduction(+: s)
  do i = 1, 2
  end do
  !$omp end target
end program
