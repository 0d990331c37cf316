#include <stdio.h>

int main(void) {
  int a[2];
  for (int k = 0; k < 2; k++) a[k] = 1;
  #pragma omp teams distribute parallel for schedule(dynamic, 3) num_teams(2)
  for (int i = 0; i < 2; i++) a[i] = a[i] + 1;
  long h = 0;
  for (int k = 0; k < 2; k++) h += a[k];
  printf("a %ld\n", h);
}
