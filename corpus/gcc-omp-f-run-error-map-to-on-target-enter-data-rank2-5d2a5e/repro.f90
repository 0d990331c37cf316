program main
  implicit none
  integer :: a(2, 1)
  !$omp target enter data map(to: a)
  !$omp target update from(a(2:2, 1:1))
end program
