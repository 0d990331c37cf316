program main
  implicit none
  type rec
    integer :: u
    integer, allocatable :: v
  end type
  type box
    type(rec) :: u
  end type
  type(box) :: r
  allocate(r%u%v)
  !$omp target map(tofrom: r, r%u%v)
  r%u%u = 1
  !$omp end target
end program
