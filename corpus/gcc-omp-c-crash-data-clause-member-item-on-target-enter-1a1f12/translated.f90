program main
  implicit none
  type rec
    integer :: u(6)
    integer, pointer :: v
  end type
  type(rec) :: r
  allocate(r%v)
  !$omp target enter data map(to: r, r%v)
  !$omp target update from(r%u(2:6))
  !$omp target exit data map(from: r%v, r)
  deallocate(r%v)
end program
