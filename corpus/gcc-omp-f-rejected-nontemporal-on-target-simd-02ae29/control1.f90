program main
  implicit none
  integer :: s, i
  !$omp target simd nontemporal(s)
  do i = 1, 2
  end do
end program
