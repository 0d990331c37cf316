program main
  implicit none
  real(8) :: a(2)
  integer :: i
  a = 1
  !$omp target simd depend(inout: a) reduction(+: a)
  do i = 1, 2
    a(1) = a(1) + 1d0
  end do
end program
