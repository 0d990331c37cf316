program main
  implicit none
  integer :: a(2), i
  a(2) = 1
  !$omp simd reduction(+: a(2:2))
  do i = 1, 2
    a(2) = a(2) + 1
  end do
  print '(a,1x,i0)', 'a', a(2)
end program
