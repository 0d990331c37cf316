program main
  implicit none
  integer :: i, a(2)
  !$omp teams distribute parallel do schedule(static, 1) thread_limit(1)
  do i = 1, 2
    a(i) = 8
  end do
  print '(a,1x,i0)', 'a', a(2)
end program
