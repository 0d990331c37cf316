program main
  implicit none
  type rec
    integer, allocatable :: u
  end type
  type(rec) :: r
  allocate(r%u)
  !$acc data no_create(r)
  !$acc end data
end program
