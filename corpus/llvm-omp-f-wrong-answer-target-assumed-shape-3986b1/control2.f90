program main
  implicit none
  integer :: a(17), k
  integer(8) :: h
  a = [(mod(k, 3) + 1, k = 0, 16)]
  call f(a)
contains
  subroutine f(b)
    integer :: b(:), k
    integer(8) :: h
    !$omp target
    b(1) = 0
    !$omp end target
    h = 0
    do k = 1, size(b)
      h = mod(31*h + b(k), 1000000007_8)
    end do
    print '(a,1x,i0)', 'b', h
  end subroutine
end program
