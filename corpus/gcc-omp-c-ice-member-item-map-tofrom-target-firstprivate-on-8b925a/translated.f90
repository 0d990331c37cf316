program main
  implicit none
  type rec
    integer :: u, v
  end type
  type box
    integer :: u
  end type
  type(rec) :: o
  type(box) :: r
  integer :: t, s
  s = 0
  !$omp target map(tofrom: r%u) firstprivate(s) map(tofrom: o%v) map(tofrom: t) map(tofrom: o%u)
  !$omp end target
end program
