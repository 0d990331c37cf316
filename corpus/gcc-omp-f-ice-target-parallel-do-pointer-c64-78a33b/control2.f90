program main
  implicit none
  integer :: i
  complex(8) :: p(2)
  !$omp target parallel do
  do i = 1, 2
    p(i) = cmplx(i, kind=8)
  end do
end program
