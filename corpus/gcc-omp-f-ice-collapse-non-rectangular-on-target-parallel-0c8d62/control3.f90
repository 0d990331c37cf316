program main
  implicit none
  integer :: a, i, j
  !$omp target parallel do collapse(2) map(tofrom: a)
  do i = 1, 2
    do j = 1, i - 1
      a = 0
    end do
  end do
end program
