program output
  implicit none
  print '(a)', 'host'
  !$omp target
  print '(a)', 'device'
  !$omp end target
  print '(i0)', from_device()
  !$omp target
  stop 3
  !$omp end target
contains
  integer function from_device() result(answer)
    !$omp target map(from: answer)
    answer = 42
    !$omp end target
  end function
end program
