program main
  implicit none
  type rec
    integer :: v
  end type
  type(rec) :: r
  r%v = 1
  !$acc serial
  !$acc end serial
end program
