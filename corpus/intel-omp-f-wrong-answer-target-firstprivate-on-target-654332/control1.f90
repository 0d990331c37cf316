program main
  implicit none
  type rec
    integer, allocatable :: u
  end type
  type(rec) :: r
  allocate(r%u)
  r%u = 2
  !$omp target private(r)
  r%u = 1
  !$omp end target
  print '(a,1x,i0)', 'r.u', r%u
end program
