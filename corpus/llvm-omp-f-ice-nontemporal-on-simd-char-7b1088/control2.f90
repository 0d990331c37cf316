program main
  implicit none
  integer :: a(33), i
  a = 76
  !$omp simd nontemporal(a)
  do i = 1, 2
    a(i) = iachar(merge('a', 'a', a(i) /= 0))
  end do
end program
