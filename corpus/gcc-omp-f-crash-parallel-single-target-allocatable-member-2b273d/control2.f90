subroutine run()
  implicit none
  integer, allocatable :: r
  integer :: s
  allocate(r)
  r = 1
  !$omp parallel
  !$omp single
  !$omp target
  s = r
  !$omp end target
  !$omp end single
  !$omp end parallel
end subroutine

program main
  call run()
end program
