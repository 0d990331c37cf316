module defs
  implicit none
  integer :: t
  !$omp declare target link(t)
end module

program main
  use defs
  implicit none
  integer :: s, i, x
  s = 1
  t = 1
  !$omp target parallel do map(tofrom: t) reduction(+: s) shared(t)
  do i = 1, 1
    x = t
  end do
end program
