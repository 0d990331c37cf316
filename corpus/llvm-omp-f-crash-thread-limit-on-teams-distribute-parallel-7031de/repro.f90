program main
  implicit none
  integer :: i
  !$omp teams distribute parallel do thread_limit(1)
  do i = 0, 1
  end do
end program
