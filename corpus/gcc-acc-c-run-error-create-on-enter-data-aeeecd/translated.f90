program main
  implicit none
  integer :: s
  !$acc enter data create(s)
  !$acc kernels
  s = 1
  !$acc end kernels
end program
