program main
  implicit none
  type rec
    integer :: u, v(10:11)
  end type
  type(rec) :: r
  r%u = 1
end program
