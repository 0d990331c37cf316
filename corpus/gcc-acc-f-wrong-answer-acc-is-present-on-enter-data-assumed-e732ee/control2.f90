program main
  use openacc
  implicit none
  integer :: a(2)
  !$acc enter data copyin(a)
  print '(a,1x,i0)', 'present:a', merge(1, 0, acc_is_present(a))
end program
