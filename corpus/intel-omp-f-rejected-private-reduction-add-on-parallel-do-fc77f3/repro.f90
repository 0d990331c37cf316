program main
  implicit none
  integer :: i, s, j
  !$omp parallel do private(s)
  do i = 1, 2
    s = 1
    !$omp parallel
    !$omp do reduction(+: s)
    do j = 1, 2
    end do
    !$omp end parallel
  end do
end program
