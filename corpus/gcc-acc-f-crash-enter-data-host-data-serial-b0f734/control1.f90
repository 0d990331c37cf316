program main
  implicit none
  integer(8) :: a(2)
  !$acc enter data copyin(a)
  !$acc host_data use_device(a)
  call f(a)
  !$acc end host_data
contains
  subroutine f(b)
    integer(8) :: b(2)
    !$acc serial deviceptr(b)
    b(1) = 1
    !$acc end serial
  end subroutine
end program
