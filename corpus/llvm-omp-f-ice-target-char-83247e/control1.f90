program main
  implicit none
  integer :: a(2, 2)
  call f(a)
contains
  subroutine f(b)
    integer :: b(:, :)
    !$omp target
    b = 97
    !$omp end target
  end subroutine
end program
