program main
  implicit none
  type rec
    integer :: u
  end type
  type(rec) :: r
  !$acc data no_create(r%u)
  !$acc end data
end program
