program main
  implicit none
  integer :: i
  !$omp target parallel
  !$omp single
  !$omp loop
  do i = 0, 1
  end do
  !$omp end single
  !$omp end target parallel
end program
