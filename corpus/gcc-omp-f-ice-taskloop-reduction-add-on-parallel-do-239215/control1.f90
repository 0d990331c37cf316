program main
  implicit none
  integer :: i
  integer, allocatable :: s
  allocate(s)
  s = 1
  !$omp parallel do reduction(+: s)
  do i = 1, 2
  end do
end program
