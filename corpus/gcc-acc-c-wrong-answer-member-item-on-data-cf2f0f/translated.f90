program main
  implicit none
  type rec
    integer :: u, v
  end type
  type(rec), allocatable :: r
  allocate(r)
  !$acc data copy(r)
  !$acc data copy(r%v)
  !$acc serial
  r%u = 8
  !$acc end serial
  !$acc end data
  !$acc end data
  print '(a,1x,i0)', 'r.u', r%u
end program
