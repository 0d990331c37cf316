module defs
  implicit none
contains
  subroutine f()
    integer :: a(2), k
    a = [(k + 1, k = 0, 1)]
  end subroutine
end module

program main
  use defs
  implicit none
  integer :: s
  call f()
  !$omp target teams shared(s)
  !$omp end target teams
end program
