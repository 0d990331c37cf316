program main
  implicit none
  integer :: a(2)
  a = 1
  call f()
contains
  subroutine f()
    integer :: b(2)
    b = 1
    !$acc parallel firstprivate(b)
    b(1) = 1
    !$acc end parallel
  end subroutine
end program
