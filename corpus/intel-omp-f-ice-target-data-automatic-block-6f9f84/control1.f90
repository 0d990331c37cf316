program main
  implicit none
  integer :: n
  n = 1
  block
    integer :: a(n)
    a = 1
  end block
  block
    integer :: s
    s = 1
  end block
end program
