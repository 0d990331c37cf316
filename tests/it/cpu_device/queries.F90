program queries
  use omp_lib
  use openacc
  implicit none
  logical :: answer(2)
  integer :: offload
  do offload = 0, 1
#ifdef _OPENMP
    !$omp target map(from: answer) if(offload == 1)
    answer(1) = omp_is_initial_device()
    answer(2) = omp_get_device_num() == 0
    !$omp end target
#else
    !$acc serial copyout(answer) if(offload == 1)
    answer(1) = acc_on_device(acc_device_host)
    answer(2) = acc_on_device(acc_device_not_host)
    !$acc end serial
#endif
    print '(i0,1x,i0)', merge(1, 0, answer)
  end do
end program
