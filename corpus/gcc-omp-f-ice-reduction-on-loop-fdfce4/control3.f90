program main
  implicit none
  integer :: s, i, t
  s = 1
  t = 1
  !$omp parallel firstprivate(s) reduction(+: t)
  s = int(cmplx(s) + cmplx(s))
  !$omp loop
  do i = 0, 1
  end do
  !$omp end parallel
end program
