module defs
  implicit none
  type rec
    integer :: u
  end type
  !$omp declare mapper(rec_map: rec :: o) map(tofrom: o%u)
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
