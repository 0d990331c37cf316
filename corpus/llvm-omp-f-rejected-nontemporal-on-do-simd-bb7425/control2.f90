program main
  implicit none
  integer :: s, i
  !$omp parallel
  !$omp simd nontemporal(s)
  do i = 0, 1
  end do
  !$omp end parallel
end program
