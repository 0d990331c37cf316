program main
  implicit none
  integer :: i
  !$omp parallel sections
  !$omp section
  !$omp target parallel do collapse(1)
  do i = 0, 1
  end do
  !$omp end parallel sections
end program
