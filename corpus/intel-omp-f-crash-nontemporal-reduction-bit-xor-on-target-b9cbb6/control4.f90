program main
  implicit none
  integer(1) :: a(2)
  integer :: s, i
  a = 1
  s = 1
  !$omp target simd nontemporal(a) reduction(+: s)
  do i = 1, 2
    s = s + (1 - int(a(1)))
  end do
end program
