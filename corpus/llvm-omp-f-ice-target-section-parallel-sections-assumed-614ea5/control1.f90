program main
  implicit none
  integer :: a(2)
  call f(a)
contains
  subroutine f(b)
    integer :: b(:)
    !$omp target map(tofrom: b)
    !$omp end target
    !$omp target map(tofrom: b)
    !$omp end target
  end subroutine
end program
