module defs
  implicit none
  integer :: a(2)
  !$omp declare target link(a)
end module

program main
  use defs
  implicit none
  integer :: s
  a = 1
  !$omp target
  if (1.0 < real(sum(a(1:1)))) s = 1
  !$omp end target
end program
