program main
  implicit none
  type rec
    integer :: u, v
  end type
  integer :: s
  type(rec) :: r
  r%u = 8
  !$omp target map(tofrom: s, r%v, r%u)
  s = r%u
  !$omp end target
  print '(a,1x,i0)', 's', s
end program
