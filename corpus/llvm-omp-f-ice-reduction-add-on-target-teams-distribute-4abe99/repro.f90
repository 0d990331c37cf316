program main
  implicit none
  integer :: a(2), i
  a = 1
  !$omp target teams distribute reduction(+: a)
  do i = 1, 2
  end do
end program
