program main
  implicit none
  integer :: s
  !$omp target
  s = 0
  !$omp end target
end program
