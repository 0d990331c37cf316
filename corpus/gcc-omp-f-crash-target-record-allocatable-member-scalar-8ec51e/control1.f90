program main
  implicit none
  type rec2
    real(8) :: y
  end type
  type rec3
    integer, allocatable :: y
    integer :: z
  end type
  type(rec2) :: r3
  type(rec3) :: r4
  allocate(r4%y)
  r4%z = 1
  !$omp target
  r3%y = real(r4%z, 8)
  !$omp end target
end program
