program main
  implicit none
  integer :: s
  s = 1
  !$omp target
  s = s*(-1)
  !$omp end target
end program
