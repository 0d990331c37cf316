program main
  implicit none
  integer :: a(2), i, j
  !$omp target parallel do
  do i = 1, 2
    do j = 1, i - 1
      a(j) = 0
    end do
  end do
end program
