program main
  implicit none
  integer, pointer :: a(:)
  allocate(a(1))
  !$acc enter data copyin(a)
  !$acc host_data use_device(a)
  !$acc end host_data
end program
