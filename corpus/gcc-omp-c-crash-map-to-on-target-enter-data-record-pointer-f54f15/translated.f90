program main
  implicit none
  type rec
    integer, pointer :: u
  end type
  type(rec) :: r
  allocate(r%u)
  r%u = 1
  !$omp target enter data map(to: r)
  !$omp target enter data map(to: r%u)
  !$omp target map(always, tofrom: r)
  !$omp end target
  print '(a,1x,i0)', 'r.u', r%u
end program
