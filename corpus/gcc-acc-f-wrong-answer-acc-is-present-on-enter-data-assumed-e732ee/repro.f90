program main
  use openacc
  implicit none
  integer :: a(2)
  !$acc enter data copyin(a)
  call f(a)
contains
  subroutine f(b)
    integer :: b(:)
    print '(a,1x,i0)', 'present:b', merge(1, 0, acc_is_present(b))
  end subroutine
end program
