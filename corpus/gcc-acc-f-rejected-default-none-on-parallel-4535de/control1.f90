program main
  implicit none
  integer :: i, j
  !$acc parallel
  do i = 1, 2
    !$acc loop
    do j = 1, 2
    end do
  end do
  !$acc end parallel
end program
