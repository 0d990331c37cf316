program main
  implicit none
  type rec
    integer :: u, v
  end type
  type(rec) :: r
  r%u = 1
  r%v = 1
  !$acc serial
  !$acc atomic update
  r%u = r%u + r%v
  !$acc end serial
end program
