program main
  implicit none
  call f()
contains
  subroutine f(a)
    integer, optional :: a
    integer, allocatable :: s
    !$omp target
    if (present(a)) s = a
    !$omp end target
  end subroutine
end program
