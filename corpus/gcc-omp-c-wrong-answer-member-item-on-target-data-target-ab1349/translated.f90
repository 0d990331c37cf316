program main
  implicit none
  type rec
    integer, pointer :: u
    integer :: v
  end type
  type(rec) :: r
  allocate(r%u)
  !$omp target data map(tofrom: r, r%u)
  !$omp target
  r%v = 8
  !$omp end target
  !$omp target update from(r%v)
  print '(a,1x,i0)', 'r.v', r%v
  !$omp end target data
end program
