module defs
  implicit none
  type rec
    integer :: u
  end type
  integer :: s
  !$omp declare target to(s)
end module

program main
  use defs
  implicit none
  integer :: t
  type(rec) :: r
  !$omp target
  s = 8
  !$omp end target
  !$omp target
  t = s
  r%u = t
  !$omp end target
  print '(a,1x,i0)', 'r.u', r%u
end program
