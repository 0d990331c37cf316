program main
  implicit none
  integer :: u
  u = 1
end program
