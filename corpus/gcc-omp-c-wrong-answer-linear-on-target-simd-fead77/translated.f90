program main
  implicit none
  integer :: i, s, a(2)
  s = 1
  !$omp target simd linear(s: 1)
  do i = 1, 2
    a(i) = s
    s = s + 1
  end do
  print '(a,1x,i0)', 'a', a(2)
end program
