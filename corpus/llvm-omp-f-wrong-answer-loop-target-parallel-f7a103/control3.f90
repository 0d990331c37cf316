program main
  implicit none
  integer :: a(2), i, j
  a = 1
  !$omp parallel
  do i = 0, 1
    !$omp loop bind(parallel)
    do j = 1, 2
      a(j) = a(j) + 1
    end do
  end do
  !$omp end parallel
  print '(a,1x,i0)', 'a', a(1)
end program
