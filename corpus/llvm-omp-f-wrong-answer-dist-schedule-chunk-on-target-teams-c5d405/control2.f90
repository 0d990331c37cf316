program main
  implicit none
  integer :: a(2), i
  a = 1
  !$omp target
  do i = 1, 2
    a(i) = a(i) + 1
  end do
  !$omp end target
  print '(a,1x,i0)', 'a', sum(a)
end program
