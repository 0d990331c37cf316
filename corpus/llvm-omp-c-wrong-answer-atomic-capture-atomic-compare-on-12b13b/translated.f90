program main
  implicit none
  integer :: t, s
  s = 7
  !$omp atomic capture
  s = max(s, 1)
  t = s
  !$omp end atomic
  s = t
  print '(a,1x,i0)', 's', s
end program
