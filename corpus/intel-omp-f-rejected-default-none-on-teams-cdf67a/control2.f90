program main
  implicit none
  integer :: s, i
  !$omp teams default(none) private(s)
  !$omp distribute
  do i = 1, 2
    s = 1
  end do
  !$omp end teams
end program
