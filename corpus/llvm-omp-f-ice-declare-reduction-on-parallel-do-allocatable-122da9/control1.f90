program main
  implicit none
  integer, allocatable :: s
  integer :: i
  allocate(s)
  s = 1
  !$omp parallel do reduction(+: s)
  do i = 1, 2
    s = s + 1
  end do
end program
