program main
  implicit none
  integer :: a, i
  a = 1
  !$omp target teams distribute reduction(+: a)
  do i = 1, 2
  end do
end program
