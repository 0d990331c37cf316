program main
  implicit none
  integer :: s
  s = 0
  !$omp target
  s = 1
  !$omp end target
  print '(a,1x,i0)', 's', s
end program
