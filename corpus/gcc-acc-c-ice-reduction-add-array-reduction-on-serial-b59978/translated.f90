program main
  implicit none
  integer :: a(1)
  a(1) = 1
  !$acc serial reduction(+: a)
  !$acc end serial
end program
