program main
  implicit none
  integer(8) :: a(2)
  integer :: i
  call f(a)
contains
  subroutine f(b)
    integer(8) :: b(:)
    integer :: i
    !$omp simd
    do i = 1, 2
    end do
  end subroutine
end program
