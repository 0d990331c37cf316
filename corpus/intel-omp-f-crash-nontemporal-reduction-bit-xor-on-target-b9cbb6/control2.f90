program main
  implicit none
  integer(1) :: a
  integer :: s, i
  a = 1
  s = 1
  !$omp target simd nontemporal(a) reduction(ieor: s)
  do i = 1, 2
    s = ieor(s, 1 - int(a))
  end do
end program
