program main
  implicit none
  integer(8) :: i
  !$omp target parallel do schedule(static, 1)
  do i = 1_8, 2_8
  end do
end program
