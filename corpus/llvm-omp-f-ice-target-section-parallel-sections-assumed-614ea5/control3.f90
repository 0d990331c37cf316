program main
  implicit none
  call f()
contains
  subroutine f()
    integer :: b(2)
    b = 1
    !$omp parallel sections
    !$omp section
    !$omp target map(tofrom: b)
    !$omp end target
    !$omp end parallel sections
    !$omp target map(tofrom: b)
    !$omp end target
  end subroutine
end program
