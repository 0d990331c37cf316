program main
  use openacc
  implicit none
  integer :: a(1, 2), b(2), i
  !$acc data copy(a, b)
  !$acc parallel loop
  do i = 1, 2
    b(i) = 1
  end do
  call f(a)
  !$acc end data
  print '(a,1x,i0)', 'b', sum(b)
contains
  subroutine f(c)
    integer :: c(1, 2)
    call acc_copyin(c)
  end subroutine
end program
