program main
  implicit none
  integer :: s
  s = 0
end program
