subroutine run()
  implicit none
  integer :: s
  integer, allocatable :: u
  allocate(u)
  u = 1
  !$omp parallel
  !$omp single
  !$omp target
  s = u
  !$omp end target
  !$omp end single
  !$omp end parallel
end subroutine

program main
  call run()
end program
