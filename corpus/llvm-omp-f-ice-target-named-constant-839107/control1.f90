program main
  implicit none
  integer :: i, s
  !$omp target
  do i = 1, 2
    s = mod(i, 1)
  end do
  !$omp end target
end program
