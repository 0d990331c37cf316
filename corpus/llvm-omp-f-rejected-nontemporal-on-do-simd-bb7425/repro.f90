program main
  implicit none
  integer :: s, i
  !$omp parallel
  !$omp do simd nontemporal(s)
  do i = 0, 1
  end do
  !$omp end parallel
end program
