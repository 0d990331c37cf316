program main
  implicit none
  character :: a(2, 2)
  call f(a)
contains
  subroutine f(b)
    character :: b(:, :)
    !$omp target
    b = 'a'
    !$omp end target
  end subroutine
end program
