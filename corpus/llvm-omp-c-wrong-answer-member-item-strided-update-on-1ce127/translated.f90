program main
  implicit none
  type rec
    integer :: u, v(2)
  end type
  type(rec) :: r
  !$omp target enter data map(to: r)
  !$omp target
  r%v(1) = 8
  !$omp end target
  !$omp target update from(r%v(1:1:3))
  print '(a,1x,i0)', 'r.v', r%v(1)
end program
