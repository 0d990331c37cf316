program main
  implicit none
  integer :: s, a(2)
  a = 1
  !$omp task depend(inout: s) shared(a)
  !$omp target parallel reduction(+: a)
  !$omp end target parallel
  !$omp end task
  !$omp target exit data depend(out: s) map(release: s)
end program
