program main
  implicit none
  integer :: i
  integer, pointer :: p(:)
  allocate(p(2))
  !$omp target parallel do
  do i = 1, 2
    p(i) = i
  end do
end program
