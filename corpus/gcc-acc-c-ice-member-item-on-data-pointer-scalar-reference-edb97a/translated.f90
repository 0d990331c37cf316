program main
  implicit none
  type rec
    integer, pointer :: u
  end type
  type(rec), allocatable :: r
  allocate(r)
  allocate(r%u)
  !$acc data copy(r)
  !$acc data copy(r%u)
  !$acc end data
  !$acc end data
end program
