program main
  implicit none
  type rec
    integer :: u
  end type
  type box
    type(rec) :: u
  end type
  type(box) :: r
  !$omp target update from(r%u%u)
end program
