program main
  implicit none
  type rec
    integer :: u
  end type
  type(rec), allocatable :: r
  allocate(r)
  !$acc serial copy(r)
  r%u = 8
  !$acc end serial
  print '(a,1x,i0)', 'r.u', r%u
end program
