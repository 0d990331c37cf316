program main
  implicit none
  integer :: a(2)
  call f(a)
contains
  subroutine f(b)
    integer :: b(2)
    !$omp parallel sections
    !$omp section
    !$omp target map(tofrom: b)
    !$omp end target
    !$omp end parallel sections
    !$omp target map(tofrom: b)
    !$omp end target
  end subroutine
end program
