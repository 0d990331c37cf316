program main
  implicit none
  integer :: b(2), i, a(2)
  a = 1
  call f(b, a)
contains
  subroutine f(c, e)
    integer :: i, c(2), e(:), n
    n = 2
    c = 1
    block
      integer :: d(n)
      !$omp target enter data map(to: d, e)
      !$omp parallel do
      do i = 1, 2
        !$omp target firstprivate(c)
        c(1) = 1
        d(i) = e(1)
        !$omp end target
      end do
      !$omp target exit data map(from: d)
    end block
  end subroutine
end program
