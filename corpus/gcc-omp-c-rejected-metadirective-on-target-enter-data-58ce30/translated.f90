program main
  implicit none
  integer :: s
  !$omp metadirective when(user={condition(.true.)}: target enter data map(to: s))
end program
