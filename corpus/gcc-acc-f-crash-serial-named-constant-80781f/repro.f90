program main
  implicit none
  integer :: s, a(2)
  integer, parameter :: below1(0:0) = [0]
  s = 1
  !$acc serial
  a(1) = below1(mod(s, 1))
  !$acc end serial
end program
