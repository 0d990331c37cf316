program main
  implicit none
  integer :: a(3)
  !$acc enter data copyin(a)
  !$acc host_data use_device(a)
  call f(3, a)
  call f(3, a)
  !$acc end host_data
contains
  subroutine f(n, b)
    integer, value :: n
    integer :: b(3)
    !$acc serial deviceptr(b)
    b(1) = 0
    !$acc end serial
  end subroutine
end program
