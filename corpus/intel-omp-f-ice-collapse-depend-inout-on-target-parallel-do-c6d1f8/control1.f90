program main
  implicit none
  integer :: a(2), i
  a = 1
  !$omp target parallel do depend(inout: a)
  do i = 0, 1
  end do
end program
