#include <stdio.h>

__attribute__((constructor)) static void greet(void) { puts("before main"); }

int main(void) {
  for (int i = 0; i < 2; i++) {
    printf("host %d\n", i);
#pragma omp target
    printf("device %d\n", i);
  }
  puts("end");
}
