program main
  use omp_lib
  implicit none
  integer :: a(4)
  a = 1
  !$omp target firstprivate(a) uses_allocators(omp_default_mem_alloc) allocate(omp_default_mem_alloc: a)
  !$omp end target
end program
