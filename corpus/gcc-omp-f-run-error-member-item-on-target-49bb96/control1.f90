program main
  implicit none
  type rec
    integer :: u
    integer, allocatable :: v
  end type
  type box
    type(rec), allocatable :: u
  end type
  type(box) :: r
  allocate(r%u)
  allocate(r%u%v)
  !$omp target
  r%u%u = 1
  !$omp end target
end program
