module defs
  implicit none
  integer :: s
end module

program main
  use defs
  implicit none
  integer :: t
  s = 1
  !$omp target map(tofrom: s) defaultmap(none: aggregate)
  t = s
  !$omp end target
end program
