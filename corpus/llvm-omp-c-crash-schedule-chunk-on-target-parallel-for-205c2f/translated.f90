program main
  implicit none
  integer :: i
  !$omp target parallel do schedule(guided, 100)
  do i = 1, 1
  end do
end program
