program main
  implicit none
  integer :: a(2), i
  !$omp teams distribute parallel do
  do i = 1, 2
    a(i) = 1
  end do
  print '(a,1x,i0)', 'a', sum(a)
end program
