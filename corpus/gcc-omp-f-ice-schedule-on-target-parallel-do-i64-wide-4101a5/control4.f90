program main
  implicit none
  integer :: i
  !$omp target parallel do schedule(auto)
  do i = 1, 2
  end do
end program
