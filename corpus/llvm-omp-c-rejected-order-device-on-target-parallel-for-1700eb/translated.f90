program main
  use omp_lib
  implicit none
  integer :: i
  !$omp target parallel do order(concurrent) device(omp_get_default_device())
  do i = 1, 2
  end do
end program
