module defs
  implicit none
  integer :: s
  !$acc declare create(s)
end module

program main
  use defs
  implicit none
  !$acc update device(s)
end program
