program main
  implicit none
  integer :: s
  s = 1
  !$omp atomic update acq_rel
  s = s*1
end program
