module defs
  implicit none
  integer :: a
  !$omp declare target link(a)
end module

program main
  use defs
  implicit none
  integer :: s, i
  a = 1
  !$omp target
  do concurrent (i = 1:2)
    if (1.0 < real(a)) s = 1
  end do
  !$omp end target
end program
