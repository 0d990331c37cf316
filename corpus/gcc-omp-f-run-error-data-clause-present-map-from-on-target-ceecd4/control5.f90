program main
  implicit none
  type rec
    integer, pointer :: u
  end type
  type(rec) :: r
  allocate(r%u)
  !$omp target enter data map(to: r)
  !$omp target enter data map(present, to: r)
  !$omp target exit data map(from: r)
  !$omp target exit data map(from: r)
end program
