subroutine run()
  implicit none
  type rec
    integer, allocatable :: u
  end type
  type(rec) :: r
  allocate(r%u)
  r%u = 1
  call f()
contains
  subroutine f()
    integer :: s
    !$omp target map(tofrom: r)
    s = r%u
    !$omp end target
  end subroutine
end subroutine

program main
  call run()
end program
