subroutine run()
  implicit none
  integer, pointer :: s
  allocate(s)
  !$omp parallel
  !$omp single
  !$omp target data map(tofrom: s)
  !$omp target update from(s)
  !$omp end target data
  !$omp end single
  !$omp end parallel
end subroutine

program main
  call run()
end program
