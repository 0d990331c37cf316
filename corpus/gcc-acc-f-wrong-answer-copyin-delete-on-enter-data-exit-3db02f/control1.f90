program main
  implicit none
  integer, allocatable :: a(:)
  allocate(a(1))
  !$acc exit data delete(a)
  !$acc serial
  a(1) = 8
  !$acc end serial
  print '(a,1x,i0)', 'a', a(1)
end program
