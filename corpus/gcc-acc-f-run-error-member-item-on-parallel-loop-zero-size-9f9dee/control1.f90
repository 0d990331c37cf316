program main
  implicit none
  type rec
    integer, allocatable :: u(:)
  end type
  integer :: i
  type(rec) :: r
  allocate(r%u(0))
  !$acc parallel loop
  do i = 1, 0
    r%u(1) = 1
  end do
end program
