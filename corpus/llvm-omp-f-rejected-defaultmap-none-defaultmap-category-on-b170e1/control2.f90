program main
  implicit none
  integer :: a(2)
  !$omp target enter data map(to: a)
  !$omp target data use_device_ptr(a)
  !$omp target has_device_addr(a) defaultmap(tofrom: aggregate)
  a(1) = 1
  !$omp end target
  !$omp end target data
end program
