program main
  implicit none
  integer :: a(2), i
  a = 1
  !$omp target simd depend(inout: a) reduction(+: a)
  do i = 1, 2
    a(1) = a(1) + 1
  end do
end program
