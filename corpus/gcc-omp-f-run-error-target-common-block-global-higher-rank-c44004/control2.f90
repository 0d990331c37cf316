module defs
  implicit none
  integer(8) :: a(32)
end module

program main
  use defs
  implicit none
  integer :: b(129), s
  common /b_block/ b
  a = 1
  !$omp target
  s = int(sum(a(1:1)))
  b(1) = 1
  !$omp end target
end program
