program main
  implicit none
  integer :: t, s
  integer, volatile :: zero = 0
  s = 0 + zero
  !$omp target update from(t) if(s /= 0)
end program
