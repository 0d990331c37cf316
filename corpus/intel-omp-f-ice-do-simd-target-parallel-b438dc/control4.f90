program main
  implicit none
  integer :: i
  !$omp target parallel do simd
  do i = 1, 2
  end do
end program
