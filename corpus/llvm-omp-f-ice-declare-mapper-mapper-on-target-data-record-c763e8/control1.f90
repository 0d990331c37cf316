module defs
  implicit none
  integer :: s
end module

program main
  use defs
  implicit none
  s = 1
end program
