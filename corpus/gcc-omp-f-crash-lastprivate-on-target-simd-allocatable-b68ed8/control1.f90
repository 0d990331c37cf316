program main
  implicit none
  integer :: i
  integer, allocatable :: s
  allocate(s)
  !$omp target simd
  do i = 1, 2
  end do
end program
