program main
  implicit none
  call f()
contains
  subroutine f(a)
    integer, optional :: a(:)
    integer :: s
    !$omp target
    if (present(a)) s = a(1)
    !$omp end target
  end subroutine
end program
