module defs
  implicit none
  integer :: a(2)
end module

program main
  use defs
  implicit none
  integer :: s, i
  a = 1
  !$omp target
  do concurrent (i = 1:2)
    if (1.0 < real(sum(a(1:1)))) s = 1
  end do
  !$omp end target
end program
