program main
  implicit none
  integer :: i, s
  !$omp target simd lastprivate(s)
  do i = 0, 1
  end do
end program
