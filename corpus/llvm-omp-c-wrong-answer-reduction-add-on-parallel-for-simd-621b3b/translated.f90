program main
  implicit none
  integer :: i, a(2), s, b(13)
  a = 1
  s = 1
  !$omp parallel do simd reduction(+: a)
  do i = 1, 13
    b(i) = 1
    a(s + 1) = a(s + 1) + 1
  end do
  print '(a,1x,i0)', 'a', a(2)
end program
