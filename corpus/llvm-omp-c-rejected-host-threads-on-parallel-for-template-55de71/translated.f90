program main
  implicit none
  integer :: a(2), i
  !$omp target enter data map(to: a)
  !$omp parallel do
  do i = 1, 2
    !$omp target
    a(i) = 1
    !$omp end target
  end do
end program
