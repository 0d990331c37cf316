program main
  implicit none
  integer :: a(1), i
  a = 1
  !$omp teams loop
  do i = 1, 2
  end do
end program
