program main
  implicit none
  integer :: i, a(2)
  !$omp parallel
  !$omp do schedule(simd: static, 1)
  do i = 1, 2
    a(i) = 8
  end do
  !$omp end parallel
  print '(a,1x,i0)', 'a', a(2)
end program
