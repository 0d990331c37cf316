program main
  implicit none
  integer :: i
  !$omp teams distribute parallel do
  do i = 0, 1
  end do
end program
