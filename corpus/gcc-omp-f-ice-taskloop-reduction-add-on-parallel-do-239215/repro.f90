program main
  implicit none
  integer :: i
  integer, allocatable :: s
  allocate(s)
  s = 1
  !$omp parallel master taskloop reduction(+: s) grainsize(2)
  do i = 1, 2
  end do
end program
