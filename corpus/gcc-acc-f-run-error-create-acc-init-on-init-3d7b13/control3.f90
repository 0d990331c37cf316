module defs
  implicit none
  integer :: s = 6
  !$acc declare create(s)
end module

subroutine run()
  use openacc
  use defs
  implicit none
  call acc_init(acc_device_default)
  print '(a,1x,i0)', 's', s
end subroutine

program main
  call run()
end program
