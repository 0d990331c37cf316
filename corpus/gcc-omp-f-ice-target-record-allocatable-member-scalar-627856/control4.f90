subroutine run()
  implicit none
  type rec
    integer, allocatable :: u
  end type
  type(rec) :: r
  integer :: s
  allocate(r%u)
  r%u = 1
  !$omp target map(tofrom: r)
  s = r%u
  !$omp end target
end subroutine

program main
  call run()
end program
