program main
  implicit none
  integer :: i, s
  s = 1
  !$omp teams distribute reduction(+: s)
  do i = 1, 2
  end do
end program
