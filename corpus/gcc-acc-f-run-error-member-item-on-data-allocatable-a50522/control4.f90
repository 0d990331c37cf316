program main
  implicit none
  type rec
    integer :: u
  end type
  type(rec), allocatable :: r(:)
  allocate(r(3))
  !$acc data copy(r)
  !$acc data copy(r(3)%u, r(1)%u)
  !$acc end data
  !$acc end data
end program
