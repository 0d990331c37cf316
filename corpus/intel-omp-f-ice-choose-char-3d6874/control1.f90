subroutine run()
  implicit none
  integer :: i, s
  do i = 1, 2
    s = iachar(merge(achar(55), 'a', i /= 0))
  end do
end subroutine

program main
  call run()
end program
