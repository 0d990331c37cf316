module defs
  implicit none
  integer :: a(2)
end module

program main
  use defs
  implicit none
  integer :: i, b(2)
  a(2) = 8
  !$omp target enter data map(to: a)
  !$omp target data use_device_addr(a)
  !$omp target parallel do has_device_addr(a)
  do i = 1, 1
    b(2) = a(2)
  end do
  print '(a,1x,i0)', 'b', b(2)
  !$omp end target data
end program
