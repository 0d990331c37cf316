program main
  implicit none
  integer :: u, v
  u = 1
  v = 1
  !$acc serial
  !$acc atomic update
  u = u + v
  !$acc end serial
end program
