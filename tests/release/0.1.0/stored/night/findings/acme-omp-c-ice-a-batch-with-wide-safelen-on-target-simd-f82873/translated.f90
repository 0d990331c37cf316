subroutine offsmith_mark(word, number)
  implicit none
  character(*) :: word
  integer :: number
  print '(a,1x,i0)', '@@offsmith '//word, number
  flush(6)
end subroutine

subroutine offsmith_probe(reports)
  use omp_lib
  implicit none
  logical :: reports
  integer :: on_device, known = -1
  on_device = known
  if (on_device < 0) then
    !$omp target map(tofrom: on_device)
    on_device = merge(1, 0, .not. omp_is_initial_device())
    !$omp end target
  end if
  known = on_device
  if (reports) call offsmith_mark('device', on_device)
end subroutine

subroutine c0_run()
  implicit none
  integer :: i
  !$omp target simd safelen(24)
  do i = 1, 2
  end do
end subroutine

program main
  implicit none
  character(12) :: argument
  integer :: first, k
  first = 0
  call get_command_argument(1, argument)
  if (argument /= '') read (argument, *) first
  call offsmith_probe(.false.)
  do k = first, 0
    call offsmith_mark('begin', k)
    if (k == 0) call c0_run()
    call offsmith_mark('end', k)
  end do
end program
