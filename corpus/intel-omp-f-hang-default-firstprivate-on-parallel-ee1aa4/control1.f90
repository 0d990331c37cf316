program main
  implicit none
  type rec
    integer, allocatable :: u(:)
    integer :: v
  end type
  type(rec) :: r(2)
  integer :: a(1)
  r(:)%v = 1
  allocate(r(1)%u(1))
  r(1)%u = 1
  !$omp target
  !$omp parallel shared(a)
  a(1:0) = r(1:0)%v
  !$omp end parallel
  !$omp end target
end program
