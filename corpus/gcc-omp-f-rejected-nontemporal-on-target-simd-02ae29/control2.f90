program main
  implicit none
  integer :: s, i
  !$omp target simd map(tofrom: s)
  do i = 1, 2
  end do
end program
