program main
  implicit none
  call f()
contains
  subroutine f()
    integer :: t
    t = 1
    !$acc parallel private(t)
    t = 1
    !$acc end parallel
  end subroutine
end program
