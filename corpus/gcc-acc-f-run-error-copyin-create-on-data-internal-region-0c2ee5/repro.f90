program main
  implicit none
  integer :: s
  call f()
  !$acc data copyin(s)
  !$acc serial
  s = 1
  !$acc end serial
  !$acc end data
contains
  subroutine f()
    !$acc data create(s)
    !$acc end data
  end subroutine
end program
