program main
  implicit none
  type rec
    integer, allocatable :: u(:)
    integer :: v
  end type
  type(rec) :: r
  integer :: i
  !$acc parallel private(r)
  do i = 1, 2
    r%v = 1
  end do
  !$acc end parallel
end program
