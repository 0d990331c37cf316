program main
  implicit none
  integer :: a(4), i
  !$omp target enter data map(to: a)
  !$omp target
  do i = 1, 4
    a(i) = 8
  end do
  !$omp end target
  !$omp target update from(a(1:4:3))
  print '(a,1x,i0)', 'a', a(4)
end program
