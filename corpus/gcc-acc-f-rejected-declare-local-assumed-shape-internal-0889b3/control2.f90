program main
  implicit none
  integer :: a(2)
  call f(a)
contains
  subroutine f(b)
    integer :: b(:)
  end subroutine
end program
