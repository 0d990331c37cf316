program main
  implicit none
  integer :: a(2)
  !$omp target enter data map(to: a)
  !$omp target data use_device_ptr(a)
  !$omp target parallel shared(a) has_device_addr(a)
  !$omp end target parallel
  !$omp end target data
end program
