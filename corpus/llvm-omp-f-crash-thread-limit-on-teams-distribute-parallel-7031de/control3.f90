program main
  implicit none
  integer :: i
  !$omp teams distribute thread_limit(1)
  do i = 0, 1
  end do
end program
