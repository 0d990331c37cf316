program main
  implicit none
  type rec
    integer :: u(1)
  end type
  integer :: s, a(2)
  type(rec) :: r
  r%u = 1
  !$acc serial copy(r%u)
  s = r%u(1)
  a(1) = s
  !$acc end serial
end program
