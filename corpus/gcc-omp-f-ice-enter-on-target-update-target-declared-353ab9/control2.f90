module defs
  implicit none
  type rec
    integer :: u, v
  end type
  type(rec) :: r
  !$omp declare target to(r)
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
