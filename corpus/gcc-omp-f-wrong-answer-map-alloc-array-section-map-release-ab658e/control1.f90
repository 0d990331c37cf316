program main
  implicit none
  integer :: a(2), i
  call f(a)
  call f(a)
contains
  subroutine f(b)
    integer :: i, b(2)
    !$omp parallel
    !$omp single
    !$omp target parallel do
    do i = 1, 2
      b(i) = 1
    end do
    !$omp target update from(b)
    print '(a,1x,i0)', 'b', sum(b)
    !$omp target exit data map(release: b(1:1))
    !$omp end single
    !$omp end parallel
  end subroutine
end program
