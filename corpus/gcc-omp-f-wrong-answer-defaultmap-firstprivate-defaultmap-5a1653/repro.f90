program main
  implicit none
  integer :: a(2)
  a(1) = 8
  call f(a)
contains
  subroutine f(b)
    integer :: b(2)
    !$omp target defaultmap(firstprivate: aggregate)
    b(1) = 0
    !$omp end target
    print '(a,1x,i0)', 'b', b(1)
  end subroutine
end program
