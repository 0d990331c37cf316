program main
  implicit none
  integer :: i, a(2)
  a = 1
  !$omp parallel do schedule(simd: static, 1)
  do i = 1, 2
    a(i) = a(i) + 1
  end do
  print '(a,1x,i0)', 'a', a(2)
end program
