program main
  implicit none
  type rec
    integer :: u
  end type
  type(rec) :: r
  !$omp target map(tofrom: r)
  !$omp end target
end program
