program main
  implicit none
  complex :: s
  integer :: n
  s = 1
  n = 0
  !$acc parallel copyin(n) copy(s) reduction(+: s)
  !$acc end parallel
end program
