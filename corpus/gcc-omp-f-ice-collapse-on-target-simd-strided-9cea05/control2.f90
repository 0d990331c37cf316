program main
  implicit none
  integer :: i, j
  !$omp simd collapse(2)
  do i = 1, 3
    do j = 0, 1
    end do
  end do
end program
