program main
  implicit none
  type rec
    integer, pointer :: u
  end type
  type(rec) :: r
  integer :: a(2)
  allocate(r%u)
  r%u = 1
  a = 1
  !$omp target firstprivate(a) map(tofrom: r%u)
  a(1) = r%u
  !$omp end target
end program
