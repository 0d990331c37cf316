program main
  implicit none
  integer :: s
  s = 1
  s = s*1
end program
