program main
  implicit none
  integer :: n
  n = 1
  block
    integer :: a(n)
    !$omp target
    !$omp parallel
    !$omp sections private(a)
    !$omp section
    !$omp end sections
    !$omp end parallel
    !$omp end target
  end block
end program
