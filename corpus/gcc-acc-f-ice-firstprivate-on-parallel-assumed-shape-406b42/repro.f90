program main
  implicit none
  integer :: a(2)
  a = 1
  call f(a)
contains
  subroutine f(b)
    integer :: b(:)
    !$acc parallel firstprivate(b)
    b(1) = 1
    !$acc end parallel
  end subroutine
end program
