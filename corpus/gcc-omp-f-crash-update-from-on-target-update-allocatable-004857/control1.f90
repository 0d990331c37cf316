subroutine run()
  implicit none
  integer, allocatable :: s
  allocate(s)
  !$omp parallel
  !$omp single
  !$omp target update from(s)
  !$omp end single
  !$omp end parallel
end subroutine

program main
  call run()
end program
