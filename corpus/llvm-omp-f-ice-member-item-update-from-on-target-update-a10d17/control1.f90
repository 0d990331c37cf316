program main
  implicit none
  type rec
    integer :: u
  end type
  type box
    type(rec), allocatable :: u
  end type
  type(box) :: r
  allocate(r%u)
end program
