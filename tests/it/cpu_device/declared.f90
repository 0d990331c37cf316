module state
  implicit none
  integer :: factor = 2
  !$acc declare copyin(factor)
contains
  integer function scaled(i)
    !$acc routine seq
    integer, value :: i
    scaled = factor * i
  end function
end module

program declared
  use openacc
  use state
  implicit none
  integer :: i, values(3)
  factor = 5
  !$acc parallel loop copyout(values)
  do i = 1, 3
    values(i) = scaled(i)
  end do
  print '(i0)', sum(values)
  call acc_update_device(factor, storage_size(factor) / 8)
  !$acc parallel loop copyout(values)
  do i = 1, 3
    values(i) = scaled(i)
  end do
  print '(i0)', sum(values)
end program
