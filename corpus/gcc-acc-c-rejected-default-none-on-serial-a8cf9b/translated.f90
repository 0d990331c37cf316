module defs
  implicit none
  integer :: s
  !$acc declare create(s)
end module

program main
  use defs
  implicit none
  !$acc serial default(none)
  s = 1
  !$acc end serial
end program
