program main
  implicit none
  integer :: s, k
  call f()
  !$omp target teams shared(s)
  !$omp end target teams
contains
  subroutine f()
    integer :: a(2), k
    a = [(k + 1, k = 0, 1)]
  end subroutine
end program
