program main
  implicit none
  integer, allocatable :: a(:)
  allocate(a(1))
  !$acc enter data copyin(a)
end program
