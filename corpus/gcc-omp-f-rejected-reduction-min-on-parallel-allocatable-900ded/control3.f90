program main
  implicit none
  integer, allocatable :: s
  allocate(s)
  s = 1
  call f(s)
contains
  subroutine f(t)
    integer, allocatable :: t
    !$omp parallel reduction(min: t)
    !$omp end parallel
  end subroutine
end program
