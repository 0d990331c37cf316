program main
  implicit none
  integer :: i, a(2)
  a(2) = 1
  !$omp target parallel
  !$omp do schedule(simd: static, 1)
  do i = 1, 2
    a(i) = 0
  end do
  !$omp end target parallel
  print '(a,1x,i0)', 'a', a(2)
end program
