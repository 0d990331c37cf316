program main
  implicit none
  integer :: i
  complex(8), pointer :: p(:)
  allocate(p(2))
  !$omp target
  do i = 1, 2
    p(i) = cmplx(i, kind=8)
  end do
  !$omp end target
end program
