program main
  implicit none
  integer(8) :: s
  if (.true.) then
  else
    !$omp atomic update
    s = max(s, 1_8 + 1_8)
  end if
end program
