program main
  implicit none
  type rec
    integer :: u(2)
  end type
  type(rec) :: r
  r%u = 1
  !$acc data copy(r%u(1:1))
  !$acc end data
end program
