program main
  implicit none
  integer :: a(2)
  a(1) = 8
  call f()
contains
  subroutine f()
    integer :: b(2)
    b = 1
    !$omp target defaultmap(firstprivate: aggregate)
    b(1) = 0
    !$omp end target
    print '(a,1x,i0)', 'b', b(1)
  end subroutine
end program
