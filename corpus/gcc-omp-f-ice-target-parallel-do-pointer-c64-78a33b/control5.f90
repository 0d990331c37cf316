program main
  implicit none
  integer :: i
  real(8), pointer :: p(:)
  allocate(p(2))
  !$omp target parallel do
  do i = 1, 2
    p(i) = real(i, 8)
  end do
end program
