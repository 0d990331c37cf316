#include <openacc.h>
#include <stdio.h>

int main(void) {
  int a[2];
  #pragma acc enter data copyin(a)
  printf("present:a %d\n", acc_is_present(a, 2 * sizeof(int)) != 0);
}
