program main
  implicit none
  integer :: i, j
  !$omp target parallel
  do i = 1, 2
    !$omp loop
    do j = 1, 2
    end do
  end do
  !$omp end target parallel
end program
