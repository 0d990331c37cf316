program canary
  use openacc
  implicit none
  integer :: on_device, seen
  integer, allocatable :: values(:)
  allocate(values(1))
  values(1) = 7
  !$acc parallel num_gangs(1) copyout(on_device, seen) copyin(values)
  on_device = 1
  if (acc_on_device(acc_device_host)) on_device = 0
  seen = values(1)
  values(1) = 8
  !$acc end parallel
  print '(a,3(1x,i0))', 'canary', seen, on_device, values(1)
end program
