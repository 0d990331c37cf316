program main
  implicit none
  integer :: t, s
  s = 1
  !$omp target update depend(out: t) from(t) if(s /= 0)
end program
