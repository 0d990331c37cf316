#include <openacc.h>
#include <stdio.h>

int main(void) {
  size_t before = acc_get_property(0, acc_device_nvidia, acc_property_free_memory);
  char *first = acc_malloc(1 << 20);
  acc_free(first);
  int reused = 0;
  for (int i = 0; i < 50; i++) {
    char *block = acc_malloc(1 << 20);
    unsigned char found;
#pragma acc serial deviceptr(block) copyout(found)
    {
      found = block[1000];
      block[1000] = 0;
    }
    reused += block == first && found == 0x7b;
    acc_free(block);
  }
  size_t after = acc_get_property(0, acc_device_nvidia, acc_property_free_memory);
  printf("%d %d %d\n", reused, before == after, acc_malloc(before * 2) == NULL);
}
