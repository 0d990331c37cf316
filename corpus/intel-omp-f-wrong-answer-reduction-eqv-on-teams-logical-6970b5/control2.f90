program main
  implicit none
  integer :: s
  s = 0
  !$omp teams reduction(+: s)
  !$omp end teams
  print '(a,1x,i0)', 's', s
end program
