program main
  implicit none
  type rec
    integer, pointer :: u
  end type
  type(rec) :: r
  allocate(r%u)
  !$omp target enter data map(to: r%u)
end program
