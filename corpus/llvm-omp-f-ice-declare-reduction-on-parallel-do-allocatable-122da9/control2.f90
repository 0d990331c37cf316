program main
  implicit none
  integer :: s, i
  !$omp declare reduction(plus: integer: omp_out = omp_out + omp_in) initializer(omp_priv = 0)
  s = 1
  !$omp parallel do reduction(plus: s)
  do i = 1, 2
    s = s + 1
  end do
end program
