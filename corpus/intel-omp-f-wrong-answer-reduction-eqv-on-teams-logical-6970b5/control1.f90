program main
  implicit none
  logical :: s
  s = .false.
  !$omp teams
  !$omp end teams
  print '(a,1x,i0)', 's', merge(1, 0, s)
end program
