program main
  implicit none
  integer :: i, s
  !$omp tile sizes(2)
  do i = 1, 2
    !$omp taskgroup
    s = 1
    !$omp end taskgroup
  end do
end program
