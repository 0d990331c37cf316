program main
  implicit none
  type rec
    integer :: u
  end type
  !$omp declare mapper(rec_map: rec :: o) map(tofrom: o)
  type(rec) :: r
  !$omp target map(tofrom: r) defaultmap(none: aggregate)
  r%u = 1
  !$omp end target
end program
