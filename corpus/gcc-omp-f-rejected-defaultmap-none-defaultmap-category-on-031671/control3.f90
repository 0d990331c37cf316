program main
  implicit none
  integer :: s, t
  common /s_block/ s
  s = 1
  !$omp target map(tofrom: s) defaultmap(default: aggregate)
  t = s
  !$omp end target
end program
