program main
  implicit none
  integer :: a(2)
  a = 1
  call f(2)
contains
  subroutine f(n)
    integer, intent(in) :: n
    integer :: b(2)
    b = 1
    !$omp target firstprivate(b)
    b(1) = 1
    !$omp end target
  end subroutine
end program
