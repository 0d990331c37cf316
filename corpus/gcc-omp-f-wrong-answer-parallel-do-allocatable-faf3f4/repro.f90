program main
  implicit none
  type rec
    integer :: u(2)
  end type
  integer :: i
  type(rec), allocatable :: r
  allocate(r)
  !$omp parallel do
  do i = 1, 2
    r%u(i) = 8
  end do
  print '(a,1x,i0)', 'r.u', r%u(1)
end program
