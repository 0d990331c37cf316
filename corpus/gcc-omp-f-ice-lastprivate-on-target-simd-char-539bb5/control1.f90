program main
  implicit none
  integer :: i
  !$omp target simd
  do i = 0, 1
  end do
end program
