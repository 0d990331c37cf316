program main
  implicit none
  type rec
    integer, pointer :: u(:)
  end type
  !$omp declare mapper(rec :: o) map(tofrom: o) map(tofrom: o%u(1:2))
  type(rec) :: r
  integer :: i
  allocate(r%u(2))
  !$omp target parallel do
  do i = 1, 2
    r%u(i) = 8
  end do
  print '(a,1x,i0)', 'r.u', r%u(1)
end program
