program main
  implicit none
  integer :: a(2)
  a = 1
  call f(2, a)
contains
  subroutine f(n, b)
    integer, intent(in) :: n
    integer :: b(n)
    !$omp target map(to: b)
    b(1) = 1
    !$omp end target
  end subroutine
end program
