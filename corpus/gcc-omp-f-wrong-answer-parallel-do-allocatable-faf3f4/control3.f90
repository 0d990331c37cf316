program main
  implicit none
  type rec
    integer :: u(2)
  end type
  type(rec), allocatable :: r
  allocate(r)
  r%u(1) = 8
  print '(a,1x,i0)', 'r.u', r%u(1)
end program
