program main
  implicit none
  type rec
    integer, allocatable :: u
    integer :: v
  end type
  integer :: s
  type(rec) :: r
  allocate(r%u)
  r%v = 8
  !$omp target map(tofrom: r%u, r%v, s)
  s = r%v
  !$omp end target
  print '(a,1x,i0)', 's', s
end program
