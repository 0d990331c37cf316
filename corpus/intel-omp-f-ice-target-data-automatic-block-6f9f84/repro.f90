program main
  implicit none
  integer :: n
  !$omp target data map(tofrom: n)
  n = 1
  block
    integer :: a(n)
    a = 1
  end block
  !$omp end target data
  block
    integer :: s
    s = 1
  end block
end program
