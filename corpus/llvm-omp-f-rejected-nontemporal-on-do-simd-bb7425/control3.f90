program main
  implicit none
  integer :: s, i
  !$omp parallel do simd nontemporal(s)
  do i = 0, 1
  end do
end program
