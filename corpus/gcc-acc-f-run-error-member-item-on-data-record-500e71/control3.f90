program main
  implicit none
  type rec
    integer :: u
  end type
  type(rec) :: r
  r%u = 1
  !$acc data copy(r%u)
  !$acc end data
end program
