program main
  implicit none
  integer :: s, i
  !$omp target map(tofrom: s)
  !$omp simd lastprivate(s)
  do i = 0, 1
  end do
  !$omp end target
end program
