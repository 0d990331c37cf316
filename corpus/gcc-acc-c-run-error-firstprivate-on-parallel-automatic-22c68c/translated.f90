program main
  implicit none
  integer :: n
  n = 1
  block
    integer :: a(n)
    a(1) = 1
    !$acc enter data copyin(n)
    !$acc parallel firstprivate(a)
    !$acc end parallel
  end block
end program
