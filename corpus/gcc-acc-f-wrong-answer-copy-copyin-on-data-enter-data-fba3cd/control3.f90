program main
  implicit none
  integer :: a(1, 2), b(2), i
  !$acc parallel loop copy(a, b)
  do i = 1, 2
    b(i) = 1
  end do
  call f(a)
  print '(a,1x,i0)', 'b', sum(b)
contains
  subroutine f(c)
    integer :: c(1, 2)
    !$acc enter data copyin(c)
  end subroutine
end program
