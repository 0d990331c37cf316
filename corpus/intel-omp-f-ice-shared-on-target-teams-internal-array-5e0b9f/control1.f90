program main
  implicit none
  integer :: k
  call f()
  !$omp target teams
  !$omp end target teams
contains
  subroutine f()
    integer :: a(2), k
    a = [(k + 1, k = 0, 1)]
  end subroutine
end program
