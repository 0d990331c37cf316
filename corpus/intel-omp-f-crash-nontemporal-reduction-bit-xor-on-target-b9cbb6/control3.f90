program main
  implicit none
  integer :: a(2), s, i
  a = 1
  s = 1
  !$omp target simd nontemporal(a) reduction(ieor: s)
  do i = 1, 2
    s = ieor(s, 1 - a(1))
  end do
end program
