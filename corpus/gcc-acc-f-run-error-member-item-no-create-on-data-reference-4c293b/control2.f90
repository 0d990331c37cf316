program main
  implicit none
  type rec
    integer, allocatable :: u
  end type
  type(rec) :: r
  allocate(r%u)
  !$acc data copy(r%u)
  !$acc end data
end program
