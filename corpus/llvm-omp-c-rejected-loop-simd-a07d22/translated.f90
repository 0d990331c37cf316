program main
  implicit none
  integer :: i, j
  !$omp simd private(j)
  do i = 1, 2
    !$omp loop
    do j = 1, 2
    end do
  end do
end program
