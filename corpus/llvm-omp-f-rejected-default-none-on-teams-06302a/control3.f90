program main
  implicit none
  integer :: i
  !$omp teams default(none) private(i)
  !$omp parallel
  !$omp do
  do i = 1, 2
  end do
  !$omp end parallel
  !$omp end teams
end program
