program main
  implicit none
  integer :: a, i
  a = 1
  !$omp simd reduction(+: a)
  do i = 1, 14
    a = a + 1
  end do
  print '(a,1x,i0)', 'a', a
end program
