program main
  implicit none
  integer :: i
  !$omp target teams num_teams(2) nowait
  !$omp end target teams
  !$omp taskwait
  !$omp parallel sections
  !$omp section
  !$omp section
  !$omp target parallel do
  do i = 1, 2
  end do
  !$omp end parallel sections
end program
