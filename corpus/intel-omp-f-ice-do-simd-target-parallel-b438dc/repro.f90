program main
  implicit none
  integer :: i
  !$omp target parallel
  !$omp do simd
  do i = 1, 2
  end do
  !$omp end target parallel
end program
