program main
  implicit none
  integer :: a(3), i
  a = 1
  !$omp simd reduction(+: a) safelen(1)
  do i = 1, 14
    a(mod(i, 3) + 1) = a(mod(i, 3) + 1) + 1
  end do
  print '(a,1x,i0)', 'a', a(3)
end program
