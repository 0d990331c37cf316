module defs
  implicit none
  integer :: s
  !$acc declare create(s)
end module

program main
  use defs
  implicit none
  integer :: a(2)
  s = 8
  !$acc update device(s)
  !$acc serial
  a(1) = s
  !$acc end serial
  print '(a,1x,i0)', 'a', a(1)
end program
