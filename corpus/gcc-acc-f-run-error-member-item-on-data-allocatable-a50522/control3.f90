program main
  implicit none
  type rec
    integer, allocatable :: u
  end type
  type(rec), pointer :: r(:)
  allocate(r(3))
  allocate(r(1)%u)
  allocate(r(3)%u)
  !$acc data copy(r)
  !$acc data copy(r(3)%u, r(1)%u)
  !$acc end data
  !$acc end data
end program
