program main
  implicit none
  integer :: i, s
  s = 1
  !$omp teams distribute reduction(+: s) thread_limit(1)
  do i = 1, 2
  end do
end program
