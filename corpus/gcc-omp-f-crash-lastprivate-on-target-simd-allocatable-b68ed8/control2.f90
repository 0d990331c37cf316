program main
  implicit none
  integer :: i, s
  !$omp target simd lastprivate(s)
  do i = 1, 2
  end do
end program
