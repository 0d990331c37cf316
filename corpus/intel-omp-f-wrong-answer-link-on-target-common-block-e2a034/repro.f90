program main
  implicit none
  integer :: s
  common /s_block/ s
  !$omp declare target link(/s_block/)
  !$omp target
  s = 8
  !$omp end target
  print '(a,1x,i0)', 's', s
end program
