program main
  implicit none
  type rec
    integer :: u(5)
  end type
  type(rec) :: r
  integer :: s, k
  r%u = [(k + 1, k = 0, 4)]
  !$acc serial copy(s, r%u)
  s = 0
  r%u(1) = 0
  !$acc end serial
  print '(a,1x,i0)', 'r.u', sum(r%u)
end program
