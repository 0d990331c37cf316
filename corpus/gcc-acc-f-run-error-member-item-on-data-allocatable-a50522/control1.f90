program main
  implicit none
  type rec
    integer, allocatable :: u
  end type
  type(rec), allocatable :: r(:)
  allocate(r(3))
  allocate(r(1)%u)
  allocate(r(3)%u)
  !$acc data copy(r)
  !$acc end data
end program
