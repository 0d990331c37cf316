program main
  implicit none
  integer :: i, s
  !$omp target
  do i = 1, 2
    s = 1
  end do
  !$omp end target
end program
