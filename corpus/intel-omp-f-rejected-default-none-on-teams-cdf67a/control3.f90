program main
  implicit none
  integer :: s, i
  !$omp teams distribute default(none) private(s)
  do i = 1, 2
    s = 1
  end do
end program
