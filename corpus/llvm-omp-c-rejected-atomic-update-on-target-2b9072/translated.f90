program main
  implicit none
  integer :: s
  s = 1
  !$omp target
  !$omp atomic update acq_rel
  s = s + 1
  !$omp end target
end program
