program main
  implicit none
  integer :: i
  !$omp target parallel
  !$omp masked
  continue
  !$omp loop
  do i = 0, 1
  end do
  !$omp end masked
  !$omp barrier
  !$omp end target parallel
end program
