program main
  implicit none
  integer :: i, s
  !$omp parallel
  !$omp single
  !$omp target simd map(tofrom: s) lastprivate(s)
  do i = 1, 2
  end do
  !$omp end single
  !$omp end parallel
end program
