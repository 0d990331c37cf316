program main
  implicit none
  integer :: s, t, x
  integer, volatile :: zero = 0
  s = 1 + zero
  !$omp task default(shared)
  !$omp target map(tofrom: t)
  !$omp end target
  !$omp target update if(0 < s) from(x)
  !$omp end task
  !$omp taskwait
end program
