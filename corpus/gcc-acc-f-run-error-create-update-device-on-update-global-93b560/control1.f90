module defs
  implicit none
  integer, allocatable :: s
  !$acc declare create(s)
end module

program main
  use defs
  implicit none
  allocate(s)
end program
