program main
  implicit none
  integer :: s
  !$acc kernels async
  s = 8
  !$acc end kernels
  !$acc wait
  print '(a,1x,i0)', 's', s
end program
