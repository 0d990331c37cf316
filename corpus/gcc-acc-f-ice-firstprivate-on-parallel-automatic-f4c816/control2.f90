program main
  implicit none
  call f(1)
contains
  subroutine f(n)
    integer, intent(in) :: n
    integer :: a(1)
    a = 1
    !$acc parallel firstprivate(a)
    a(1) = 1
    !$acc end parallel
  end subroutine
end program
