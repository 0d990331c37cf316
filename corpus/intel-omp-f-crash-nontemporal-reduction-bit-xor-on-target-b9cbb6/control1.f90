program main
  implicit none
  integer(1) :: a(2)
  integer :: s, i
  a = 1
  s = 1
  !$omp target simd reduction(ieor: s)
  do i = 1, 2
    s = ieor(s, 1 - int(a(1)))
  end do
end program
