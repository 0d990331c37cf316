program main
  implicit none
  integer :: i, s, t
  s = 1
  !$omp parallel do private(t) linear(s: 2)
  do i = 1, 2
    s = s + 2
  end do
end program
