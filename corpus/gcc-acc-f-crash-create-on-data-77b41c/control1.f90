program main
  implicit none
  type rec
    integer, allocatable :: u(:)
  end type
  type(rec) :: r
  integer :: s
  allocate(r%u(1))
  r%u = 2
  !$acc kernels copy(r%u)
  s = r%u(1)
  !$acc end kernels
end program
