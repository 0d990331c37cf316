program main
  implicit none
  integer :: s, i
  s = 1
  !$omp target teams
  !$omp loop reduction(+: s)
  do i = 1, 2
  end do
  !$omp end target teams
end program
