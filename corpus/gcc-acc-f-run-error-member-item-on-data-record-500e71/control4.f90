program main
  implicit none
  integer :: r(2)
  r = 1
  !$acc data copy(r(1:1))
  !$acc end data
end program
