program main
  implicit none
  integer :: i, j, k
  real :: a(3)
  a = 8
  !$omp target parallel do
  do i = 1, 2
    do j = 1, 3
      do k = 1, 2
        a(i) = 0
      end do
    end do
  end do
  print '(a,1x,i0)', 'a', sum(int(a, 8))
end program
