program main
  implicit none
  integer :: a(2), i
  !$omp task shared(a)
  !$omp target
  !$omp end target
  !$omp target parallel do schedule(guided)
  do i = 1, 2
    a(i) = 8
  end do
  !$omp end task
  !$omp taskwait
  print '(a,1x,i0)', 'a', a(1)
end program
