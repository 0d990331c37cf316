program main
  implicit none
  integer :: t
  real :: s
  s = 1
  !$acc serial
  t = int(s)
  !$acc end serial
end program
