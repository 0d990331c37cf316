program main
  implicit none
  integer :: n, i, j
  n = 3
  block
    integer :: a(n)
    !$acc parallel
    do i = 1, 2
      !$acc loop private(a)
      do j = 1, 2
        a(3) = 1
      end do
    end do
    !$acc end parallel
  end block
end program
