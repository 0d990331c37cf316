program main
  implicit none
  type rec
    integer :: u
  end type
  !$omp declare mapper(rec :: o) map(tofrom: o)
  type box
    type(rec) :: u
    integer :: v
  end type
  type(box) :: r
  r%u%u = 8
  !$omp target map(tofrom: r%v) map(tofrom: r%u)
  !$omp end target
  print '(a,1x,i0)', 'r.u.u', r%u%u
end program
