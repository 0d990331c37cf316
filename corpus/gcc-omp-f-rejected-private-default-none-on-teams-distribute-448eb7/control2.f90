program main
  implicit none
  integer :: i
  !$omp teams distribute default(none)
  do i = 1, 2
  end do
end program
