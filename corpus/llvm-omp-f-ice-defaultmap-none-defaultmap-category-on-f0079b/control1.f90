program main
  implicit none
  type rec
    integer :: u
  end type
  type(rec) :: r
  !$omp target map(tofrom: r)
  r = rec(1)
  !$omp end target
end program
