program main
  implicit none
  integer :: i, s
  integer, parameter :: below1(0:0) = [0]
  !$omp target
  do i = 1, 2
    s = below1(mod(i, 1))
  end do
  !$omp end target
end program
