subroutine run()
  implicit none
  type rec
    integer, allocatable :: u
  end type
  type(rec) :: r
  integer :: s
  allocate(r%u)
  r%u = 1
  !$omp parallel
  !$omp single
  !$omp target
  s = r%u
  !$omp end target
  !$omp end single
  !$omp end parallel
end subroutine

program main
  call run()
end program
