module defs
  implicit none
  integer :: s
  !$acc declare create(s)
end module

program main
  use openacc
  use defs
  implicit none
  integer :: a(2)
  s = 8
  call acc_update_device(s)
  !$acc serial
  a(1) = s
  !$acc end serial
  print '(a,1x,i0)', 'a', a(1)
end program
