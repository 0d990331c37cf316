program main
  implicit none
  integer :: a(2), i
  a(2) = 1
  !$omp target
  !$omp teams loop
  do i = 1, 2
    a(i) = 0
  end do
  !$omp end target
  print '(a,1x,i0)', 'a', a(2)
end program
