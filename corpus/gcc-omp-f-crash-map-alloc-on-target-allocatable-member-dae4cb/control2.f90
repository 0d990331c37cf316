program main
  implicit none
  type rec
    integer, allocatable :: u(:)
  end type
  type box
    type(rec) :: u
  end type
  type(box) :: r
  allocate(r%u%u(1))
  !$omp target map(tofrom: r)
  r%u%u = 1
  !$omp end target
end program
