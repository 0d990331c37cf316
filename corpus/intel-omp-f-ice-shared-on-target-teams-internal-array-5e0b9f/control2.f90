program main
  implicit none
  integer :: s
  call f()
  !$omp target teams shared(s)
  !$omp end target teams
contains
  subroutine f()
    integer :: a
    a = 1
  end subroutine
end program
