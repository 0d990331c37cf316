program main
  implicit none
  integer :: a(2), i
  a = 1
  !$omp teams distribute parallel do schedule(dynamic, 3)
  do i = 1, 2
    a(i) = a(i) + 1
  end do
  print '(a,1x,i0)', 'a', sum(a)
end program
