module defs
  implicit none
  integer :: s = 6
end module

program main
  use openacc
  use defs
  implicit none
  call acc_init(acc_device_default)
  print '(a,1x,i0)', 's', s
end program
