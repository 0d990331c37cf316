program main
  implicit none
  integer :: i, j, a(2, 2)
  do i = 1, 2
    !$omp metadirective when(user={condition(.false.)}:) otherwise(parallel do)
    do j = 1, 2
      a(j, i) = 1
    end do
  end do
end program
