program main
  implicit none
  type rec
    integer :: u, v(10:11)
  end type
  !$omp declare mapper(rec :: o) map(tofrom: o%v)
  type(rec) :: r
  r%u = 1
end program
