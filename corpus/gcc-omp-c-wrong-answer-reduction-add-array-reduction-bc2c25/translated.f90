program main
  implicit none
  integer, allocatable :: p(:)
  integer :: i
  allocate(p(2))
  p(1:2) = 1
  !$omp target data map(tofrom: p(1:2))
  !$omp target
  !$omp parallel loop reduction(+: p(1:2))
  do i = 1, 2
    p(1) = p(1) + 1
  end do
  !$omp end target
  !$omp end target data
  print '(a,1x,i0)', 'p', p(1)
end program
