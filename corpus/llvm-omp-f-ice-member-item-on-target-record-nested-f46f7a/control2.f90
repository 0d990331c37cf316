program main
  implicit none
  type rec
    integer, allocatable :: u
  end type
  type box
    type(rec) :: u
  end type
  type(box) :: r
  !$omp target map(tofrom: r)
  !$omp end target
end program
