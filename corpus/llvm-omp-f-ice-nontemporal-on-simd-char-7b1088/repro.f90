program main
  implicit none
  character :: a(33)
  integer :: i
  a = 'L'
  !$omp simd nontemporal(a)
  do i = 1, 2
    a(i) = merge(achar(54), 'a', iachar(a(i)) /= 0)
  end do
end program
