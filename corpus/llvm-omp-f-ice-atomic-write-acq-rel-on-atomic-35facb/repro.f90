program main
  implicit none
  integer :: s
  !$omp atomic write acq_rel
  s = 0
end program
