program main
  implicit none
  integer :: s, i
  !$omp teams default(none)
  !$omp distribute private(s)
  do i = 1, 2
    s = 1
  end do
  !$omp end teams
end program
