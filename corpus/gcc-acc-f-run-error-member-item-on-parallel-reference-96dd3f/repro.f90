program main
  implicit none
  type rec
    integer, allocatable :: u
  end type
  type(rec) :: r
  integer :: s
  allocate(r%u)
  s = 1
  !$acc parallel copy(r%u)
  !$acc end parallel
  print '(a,1x,i0)', 's', s
end program
