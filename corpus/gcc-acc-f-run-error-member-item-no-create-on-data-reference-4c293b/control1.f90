program main
  implicit none
  type rec
    integer, allocatable :: u
  end type
  type(rec) :: r
  allocate(r%u)
end program
