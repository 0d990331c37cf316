program main
  implicit none
  integer :: a(2)
  call f(a)
contains
  subroutine f(b)
    integer :: b(2)
    !$acc declare create(b)
  end subroutine
end program
