module defs
  implicit none
  integer :: s = 6
  !$acc declare create(s)
end module

program main
  use defs
  implicit none
  print '(a,1x,i0)', 's', s
end program
