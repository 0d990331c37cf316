program main
  implicit none
  type rec
    integer :: u, v
  end type
  type(rec) :: r
  !$acc enter data create(r%u, r%v)
  !$acc enter data create(r%v, r%u)
  !$acc exit data delete(r%u, r%v) finalize
  !$acc enter data create(r%v, r%u)
end program
