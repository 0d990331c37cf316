program main
  implicit none
  type rec
    integer :: u
  end type
  type(rec), allocatable :: r
  allocate(r)
  !$acc kernels
  r%u = 8
  !$acc end kernels
  print '(a,1x,i0)', 'r.u', r%u
end program
