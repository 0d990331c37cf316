program canary
  use omp_lib
  implicit none
  integer :: on_device, seen
  integer, allocatable :: values(:)
  allocate(values(1))
  values(1) = 7
  !$omp target map(from: on_device, seen) map(to: values)
  on_device = 1
  if (omp_is_initial_device()) on_device = 0
  seen = values(1)
  values(1) = 8
  !$omp end target
  print '(a,3(1x,i0))', 'canary', seen, on_device, values(1)
end program
