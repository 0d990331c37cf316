program main
  implicit none
  integer :: i
  !$omp simd
  do i = 1, 3, 2
  end do
end program
