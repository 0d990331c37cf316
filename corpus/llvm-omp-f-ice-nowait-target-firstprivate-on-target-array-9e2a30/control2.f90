program main
  implicit none
  integer :: a(2)
  a = 1
  !$omp target nowait
  !$omp end target
  !$omp taskwait
end program
