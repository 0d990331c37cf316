program main
  implicit none
  integer :: a(2), i
  !$omp target
  do i = 1, 2
    a(2) = int(real(i - 1))
  end do
  !$omp end target
end program
