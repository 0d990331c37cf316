program main
  implicit none
  integer(8) :: s
  integer :: a(2)
  s = 1
  !$acc serial
  a(1) = int(mod(s, 1_8))
  !$acc end serial
end program
