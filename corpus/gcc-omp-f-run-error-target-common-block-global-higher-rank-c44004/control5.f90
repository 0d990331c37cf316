program main
  implicit none
  integer :: b(129), s
  integer(8) :: a(32, 129)
  common /b_block/ b
  a = 1
  !$omp target
  s = int(sum(a(1:1, 129)))
  b(1) = 1
  !$omp end target
end program
