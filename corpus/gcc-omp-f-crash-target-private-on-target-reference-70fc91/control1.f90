program main
  implicit none
  integer :: i, j
  integer, allocatable :: s
  allocate(s)
  !$omp target
  do i = 1, 2
    s = 1
    !$omp parallel loop
    do j = 0, 1
    end do
  end do
  !$omp end target
end program
