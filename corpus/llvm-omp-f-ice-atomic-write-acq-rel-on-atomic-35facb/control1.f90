program main
  implicit none
  integer :: s
  !$omp atomic write
  s = 0
end program
