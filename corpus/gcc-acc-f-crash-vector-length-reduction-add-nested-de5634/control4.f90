program main
  implicit none
  integer(8) :: s
  integer :: t, i, j
  s = 0
  t = 0
  !$acc kernels loop vector_length(64) async copy(s, t) reduction(+: s) reduction(+: t)
  do i = 1, 2
    !$acc loop reduction(+: s) reduction(+: t)
    do j = 1, 2
    end do
  end do
  !$acc wait
end program
