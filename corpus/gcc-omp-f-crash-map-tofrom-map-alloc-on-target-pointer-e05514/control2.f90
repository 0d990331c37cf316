program main
  implicit none
  type rec
    integer, pointer :: u(:)
  end type
  type(rec) :: r
  integer :: a(2)
  allocate(r%u(2))
  r%u = 1
  !$omp target map(tofrom: r%u) map(tofrom: r)
  a(1) = r%u(1)
  !$omp end target
end program
