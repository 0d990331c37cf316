program main
  implicit none
  type rec
    integer :: u(2), v
  end type
  type(rec) :: r
  integer :: i
  !$acc parallel loop private(r)
  do i = 1, 2
    r%v = 1
  end do
end program
