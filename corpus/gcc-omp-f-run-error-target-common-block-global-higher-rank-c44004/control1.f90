module defs
  implicit none
  integer :: b(129)
  integer(8) :: a(32, 129)
end module

program main
  use defs
  implicit none
  integer :: s
  a = 1
  !$omp target
  s = int(sum(a(1:1, 129)))
  b(1) = 1
  !$omp end target
end program
