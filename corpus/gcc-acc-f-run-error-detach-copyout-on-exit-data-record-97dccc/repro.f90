program main
  implicit none
  type rec
    integer, allocatable :: u(:)
  end type
  type(rec) :: r
  allocate(r%u(1))
  !$acc enter data copyin(r%u)
  !$acc exit data detach(r%u)
  !$acc exit data copyout(r%u)
end program
