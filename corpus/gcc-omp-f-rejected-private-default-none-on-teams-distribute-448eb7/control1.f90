program main
  implicit none
  integer, allocatable :: s
  integer :: i
  !$omp teams distribute private(s)
  do i = 1, 2
  end do
end program
