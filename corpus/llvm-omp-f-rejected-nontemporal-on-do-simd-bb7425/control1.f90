program main
  implicit none
  integer :: i
  !$omp parallel
  !$omp do simd
  do i = 0, 1
  end do
  !$omp end parallel
end program
