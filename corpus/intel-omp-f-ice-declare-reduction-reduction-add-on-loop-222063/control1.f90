program main
  implicit none
  integer :: s, i, t
  s = 1
  t = 1
  !$omp target
  !$omp loop reduction(+: s)
  do i = 1, 2
  end do
  !$omp end target
end program
