program main
  implicit none
  integer :: a(2), s, i
  a(2) = 1
  s = 2
  !$omp target teams distribute parallel do firstprivate(s) default(none) reduction(+: a(s))
  do i = 1, 2
  end do
end program
