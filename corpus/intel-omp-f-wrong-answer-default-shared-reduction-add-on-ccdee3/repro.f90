program main
  implicit none
  integer :: s, i
  s = 1
  !$omp task default(shared)
  !$omp target map(tofrom: s)
  !$omp simd reduction(+: s)
  do i = 1, 2
    s = s + 1
  end do
  !$omp end target
  !$omp end task
  !$omp taskwait
  print '(a,1x,i0)', 's', s
end program
