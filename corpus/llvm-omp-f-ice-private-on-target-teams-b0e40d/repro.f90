program main
  implicit none
  integer :: i, s
  !$omp target teams private(s)
  s = 1
  !$omp distribute
  do i = 1, 2
  end do
  !$omp end target teams
end program
