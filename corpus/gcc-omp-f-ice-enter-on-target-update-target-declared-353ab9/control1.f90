module defs
  implicit none
  type rec
    integer :: u
    integer, allocatable :: v
  end type
  type(rec) :: r
end module

program main
  use defs
  implicit none
  integer :: s
  r%u = 1
  !$omp target update to(r%u)
  !$omp target
  s = r%u
  !$omp end target
end program
