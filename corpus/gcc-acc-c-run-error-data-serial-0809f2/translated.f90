program main
  implicit none
  integer :: a(2)
  !$acc data copy(a(1:1))
  !$acc serial
  a(1) = 0
  !$acc end serial
  !$acc end data
end program
