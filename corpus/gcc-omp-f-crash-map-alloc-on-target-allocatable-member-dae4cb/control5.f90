program main
  implicit none
  type rec
    integer :: u(1)
  end type
  type box
    type(rec) :: u
  end type
  type(box) :: r
  !$omp target map(alloc: r)
  r%u%u = 1
  !$omp end target
end program
