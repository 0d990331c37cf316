program main
  implicit none
  type rec
    integer :: u
  end type
  integer :: s, t
  type(rec) :: r
  common /s_block/ s
  !$omp declare target to(/s_block/)
  !$omp target
  s = 8
  !$omp end target
  !$omp target
  t = s
  r%u = t
  !$omp end target
  print '(a,1x,i0)', 'r.u', r%u
end program
