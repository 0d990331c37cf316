#include <stdio.h>

int main(void) {
  float a[3];
  for (int k1 = 0; k1 < 3; k1++) a[k1] = 8;
  #pragma omp target parallel for
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 3; j++)
      for (int k = 0; k < 2; k++) a[i] = 0;
  long h = 0;
  for (int k1 = 0; k1 < 3; k1++) h += (long)a[k1];
  printf("a %ld\n", h);
}
