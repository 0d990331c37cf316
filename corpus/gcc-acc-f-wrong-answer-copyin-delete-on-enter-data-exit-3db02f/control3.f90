program main
  implicit none
  integer, allocatable :: a
  allocate(a)
  !$acc enter data copyin(a)
  !$acc exit data delete(a)
  !$acc serial copy(a)
  a = 8
  !$acc end serial
  print '(a,1x,i0)', 'a', a
end program
