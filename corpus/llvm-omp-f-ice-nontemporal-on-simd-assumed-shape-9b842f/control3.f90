program main
  implicit none
  integer :: i
  call f()
contains
  subroutine f()
    integer(8) :: b(2)
    integer :: i
    b = 1
    !$omp simd nontemporal(b)
    do i = 1, 2
    end do
  end subroutine
end program
