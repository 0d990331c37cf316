module defs
  implicit none
  integer :: a(32, 129)
end module

program main
  use defs
  implicit none
  integer :: b(129), s
  common /b_block/ b
  a = 1
  !$omp target
  s = sum(a(1:1, 129))
  b(1) = 1
  !$omp end target
end program
