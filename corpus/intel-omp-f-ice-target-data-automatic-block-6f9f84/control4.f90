program main
  implicit none
  integer :: n, s
  !$omp target data map(tofrom: n)
  n = 1
  block
    integer :: a(n)
    a = 1
  end block
  !$omp end target data
  s = 1
end program
