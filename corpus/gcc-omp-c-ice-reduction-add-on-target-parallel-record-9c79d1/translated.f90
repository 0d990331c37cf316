program main
  implicit none
  type rec
    integer :: u
  end type
  type(rec) :: r
  !$omp declare reduction(plus: rec: omp_out = rec(omp_out%u + omp_in%u)) initializer(omp_priv = rec(0))
  r%u = 1
  !$omp parallel reduction(plus: r)
  !$omp end parallel
end program
