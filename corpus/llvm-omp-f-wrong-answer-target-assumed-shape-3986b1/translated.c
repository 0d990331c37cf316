#include <stdio.h>

void run(void) {
  int a[17];
  for (int k = 0; k < 17; k++) a[k] = k % 3 + 1;
  #pragma omp target
  a[0] = 0;
  long h = 0;
  for (int k = 0; k < 17; k++) h = (31 * h + a[k]) % 1000000007L;
  printf("a %ld\n", h);
}

int main(void) { run(); }
