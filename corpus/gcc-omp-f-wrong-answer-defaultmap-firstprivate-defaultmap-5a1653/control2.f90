program main
  implicit none
  integer :: a(2)
  a(1) = 8
  !$omp target defaultmap(firstprivate: aggregate)
  a(1) = 0
  !$omp end target
  print '(a,1x,i0)', 'a', a(1)
end program
