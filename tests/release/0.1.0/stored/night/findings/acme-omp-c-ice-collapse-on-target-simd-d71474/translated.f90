program main
  implicit none
  integer :: i
  !$omp target simd collapse(1)
  do i = 1, 2
  end do
end program
