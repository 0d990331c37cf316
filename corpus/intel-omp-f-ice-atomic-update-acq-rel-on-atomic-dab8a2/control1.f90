program main
  implicit none
  integer :: s
  s = 1
  !$omp atomic update
  s = s*1
end program
