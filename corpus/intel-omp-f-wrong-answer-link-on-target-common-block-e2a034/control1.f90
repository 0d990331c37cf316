module defs
  implicit none
  integer :: s
  !$omp declare target link(s)
end module

program main
  use defs
  implicit none
  !$omp target
  s = 8
  !$omp end target
  print '(a,1x,i0)', 's', s
end program
