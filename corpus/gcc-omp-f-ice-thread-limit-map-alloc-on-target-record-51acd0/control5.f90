program main
  implicit none
  type rec
    integer :: u, v
  end type
  type(rec) :: r
  !$omp target thread_limit(1) map(alloc: r)
  r%u = 1
  !$omp end target
end program
