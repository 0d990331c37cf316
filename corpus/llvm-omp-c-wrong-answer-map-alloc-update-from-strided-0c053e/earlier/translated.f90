program main
  implicit none
  integer, allocatable :: p(:)
  integer :: i
  allocate(p(4))
  !$omp target enter data map(alloc: p(1:4))
  !$omp target
  do i = 1, 4
    p(i) = 0
  end do
  !$omp end target
  !$omp target update from(p(1:4:3))
  print '(a,1x,i0)', 'p', p(4)
end program
