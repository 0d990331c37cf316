program main
  implicit none
  integer :: a(2), i
  !$omp target parallel do nowait depend(out: a)
  do i = 1, 2
    a(i) = 8
  end do
  !$omp taskwait depend(out: a)
  print '(a,1x,i0)', 'a', a(1)
end program
