program main
  implicit none
  integer :: i
  complex :: s
  s = 1
  !$omp target simd reduction(+: s)
  do i = 1, 2
  end do
end program
