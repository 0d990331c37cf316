program main
  implicit none
  integer :: s, i
  !$omp teams distribute private(s) default(none)
  do i = 1, 2
  end do
end program
