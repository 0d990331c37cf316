#include <openacc.h>
#include <stdio.h>

int s = 6;
#pragma acc declare create(s)

int main(void) {
  acc_init(acc_device_default);
  printf("s %d\n", s);
}
