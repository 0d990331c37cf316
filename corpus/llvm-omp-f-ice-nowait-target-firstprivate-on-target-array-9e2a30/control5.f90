program main
  implicit none
  integer :: a
  a = 1
  !$omp target nowait firstprivate(a)
  !$omp end target
  !$omp taskwait
end program
