program main
  implicit none
  integer :: s, t, j, i
  s = 1
  t = 1
  !$omp target private(i) map(tofrom: t, s)
  do j = 1, 2
    !$omp simd reduction(+: s)
    do i = 1, 2
      s = s + 1
    end do
  end do
  !$omp end target
  print '(a,1x,i0)', 't', t
end program
