subroutine run()
  implicit none
  integer :: a(17), k
  integer(8) :: h
  a = [(mod(k, 3) + 1, k = 0, 16)]
  call f()
contains
  subroutine f()
    integer :: b(17), k
    integer(8) :: h
    b = 1
    !$omp target
    b(1) = 0
    !$omp end target
    h = 0
    do k = 1, 17
      h = mod(31*h + b(k), 1000000007_8)
    end do
    print '(a,1x,i0)', 'b', h
  end subroutine
end subroutine

program main
  call run()
end program
