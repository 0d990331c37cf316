program main
  implicit none
  integer :: s
  call f(s)
contains
  subroutine f(t)
    integer :: t
    !$acc parallel private(t)
    t = 1
    !$acc end parallel
  end subroutine
end program
