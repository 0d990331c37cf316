program main
  implicit none
  integer, allocatable :: s
  integer :: i
  !$omp teams distribute firstprivate(s) default(none)
  do i = 1, 2
  end do
end program
