program main
  implicit none
  integer :: i, j
  !$omp parallel sections
  !$omp section
  !$omp target parallel do collapse(2)
  do i = 0, 1
    do j = 1, 2
    end do
  end do
  !$omp end parallel sections
end program
