module defs
  implicit none
  type rec
    integer :: u
  end type
  integer :: s
end module

program main
  use defs
  implicit none
  type(rec) :: r
  !$omp target data map(tofrom: r)
  s = 1
  !$omp end target data
end program
