program main
  implicit none
  complex(8) :: a
  integer :: i
  a = 1
  !$omp target simd depend(inout: a) reduction(+: a)
  do i = 1, 2
    a = a + (1d0, 0d0)
  end do
end program
