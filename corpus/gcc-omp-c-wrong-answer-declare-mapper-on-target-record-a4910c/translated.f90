program main
  implicit none
  type rec
    integer, pointer :: u
  end type
  !$omp declare mapper(rec :: o) map(tofrom: o) map(tofrom: o%u)
  type(rec) :: r
  allocate(r%u)
  !$omp target
  r%u = 8
  !$omp end target
  print '(a,1x,i0)', 'r.u', r%u
end program
