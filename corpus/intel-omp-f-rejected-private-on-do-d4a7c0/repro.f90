program main
  implicit none
  integer :: i, s, t
  s = 1
  !$omp parallel
  !$omp do private(t) linear(s: 2)
  do i = 1, 2
    s = s + 2
  end do
  !$omp end parallel
end program
