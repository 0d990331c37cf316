program main
  implicit none
  type rec
    integer :: u
    integer, pointer :: v
  end type
  !$omp declare mapper(rec :: r2) map(from: r2%u) map(from: r2%v)
  type box
    integer, pointer :: u
  end type
  type(rec) :: r
  type(box) :: o
  allocate(r%v)
  allocate(o%u)
  !$omp target map(tofrom: o, r, o%u)
  !$omp end target
end program
