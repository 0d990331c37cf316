program main
  implicit none
  integer :: i
  !$omp target teams distribute simd default(shared)
  do i = 1, 2
  end do
end program
