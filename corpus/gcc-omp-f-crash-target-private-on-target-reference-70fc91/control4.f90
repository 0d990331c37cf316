program main
  implicit none
  integer :: i
  integer, allocatable :: s
  allocate(s)
  !$omp target private(s)
  do i = 1, 2
    s = 1
    !$omp parallel
    !$omp end parallel
  end do
  !$omp end target
end program
