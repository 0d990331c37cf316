#include <omp.h>
#include <openacc.h>
#include <stdio.h>

int main(void) {
  int answer[2];
  for (int offload = 0; offload < 2; offload++) {
#ifdef _OPENMP
#pragma omp target map(from : answer) if (offload)
    {
      answer[0] = omp_is_initial_device();
      answer[1] = omp_get_device_num() == 0;
    }
#else
#pragma acc serial copyout(answer) if (offload)
    {
      answer[0] = acc_on_device(acc_device_host);
      answer[1] = acc_on_device(acc_device_not_host);
    }
#endif
    printf("%d %d\n", answer[0], answer[1]);
  }
}
