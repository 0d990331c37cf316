program main
  implicit none
  type rec
    integer :: u
  end type
  !$omp declare mapper(rec_map: rec :: o) map(tofrom: o)
  type(rec) :: r
  !$omp target map(mapper(rec_map), tofrom: r) defaultmap(tofrom: aggregate)
  r%u = 1
  !$omp end target
end program
