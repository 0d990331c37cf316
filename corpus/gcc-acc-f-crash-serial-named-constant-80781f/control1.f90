program main
  implicit none
  integer :: s, a(2)
  s = 1
  !$acc serial
  a(1) = mod(s, 1)
  !$acc end serial
end program
