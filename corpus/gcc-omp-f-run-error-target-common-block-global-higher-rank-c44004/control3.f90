module defs
  implicit none
  integer(8) :: a(32, 129)
end module

program main
  use defs
  implicit none
  integer :: b, s
  common /b_block/ b
  a = 1
  !$omp target map(tofrom: b)
  s = int(sum(a(1:1, 129)))
  b = 1
  !$omp end target
end program
