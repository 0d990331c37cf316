program main
  implicit none
  real(8), allocatable :: s
  allocate(s)
  s = 1
  call f(s)
contains
  subroutine f(t)
    real(8), allocatable :: t
    !$omp parallel
    !$omp end parallel
  end subroutine
end program
