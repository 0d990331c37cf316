program main
  implicit none
  integer :: s, i
  !$omp target simd map(tofrom: s)
  do i = 0, 1
  end do
end program
