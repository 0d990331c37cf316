program main
  implicit none
  !$acc parallel default(none)
  !$acc end parallel
end program
