program main
  implicit none
  type rec
    integer, pointer :: u
  end type
  type(rec), allocatable :: r
  allocate(r)
  allocate(r%u)
  !$omp target parallel map(always, tofrom: r%u) map(tofrom: r)
  !$omp end target parallel
end program
