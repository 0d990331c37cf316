program main
  implicit none
  integer :: s
  !$acc parallel private(s)
  s = 1
  !$acc end parallel
end program
