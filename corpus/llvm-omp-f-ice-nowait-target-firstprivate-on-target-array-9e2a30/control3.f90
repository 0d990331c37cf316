program main
  implicit none
  integer :: a(2)
  a = 1
  !$omp target nowait map(to: a)
  !$omp end target
  !$omp taskwait
end program
