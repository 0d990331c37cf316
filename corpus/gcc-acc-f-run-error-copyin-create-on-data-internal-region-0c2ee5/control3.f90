program main
  implicit none
  integer :: s
  call f()
  !$acc serial copyin(s)
  s = 1
  !$acc end serial
contains
  subroutine f()
    !$acc data create(s)
    !$acc end data
  end subroutine
end program
