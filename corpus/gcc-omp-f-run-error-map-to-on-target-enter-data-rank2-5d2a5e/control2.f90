program main
  implicit none
  integer :: a(2, 1)
  !$omp target enter data map(to: a)
end program
