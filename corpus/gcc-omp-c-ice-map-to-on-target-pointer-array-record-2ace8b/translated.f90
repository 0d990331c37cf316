program main
  implicit none
  type rec
    integer, pointer :: u
  end type
  type(rec), allocatable :: r(:)
  allocate(r(5))
  allocate(r(5)%u)
  !$omp target map(to: r(5)%u) map(tofrom: r(1:5))
  !$omp end target
end program
