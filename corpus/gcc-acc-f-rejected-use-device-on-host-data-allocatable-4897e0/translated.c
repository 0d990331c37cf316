#include <stdlib.h>

int main(void) {
  int *a;
  a = malloc(sizeof(int));
  #pragma acc enter data copyin(a[0:1])
  #pragma acc host_data use_device(a)
  {}
}
