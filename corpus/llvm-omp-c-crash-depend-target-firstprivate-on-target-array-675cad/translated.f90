program main
  implicit none
  integer :: a(4), s, i
  a = 1
  s = 1
  !$omp target depend(out: a) map(tofrom: s) firstprivate(a)
  do i = 1, 4
    s = s + a(i)
  end do
  !$omp end target
end program
