#include <stdio.h>

int main(void) {
  int a[5][25];
  #pragma acc parallel loop tile(*, 3)
  for (int i = 0; i < 5; i++)
    for (int j = 0; j < 25; j++) a[i][j] = i + 1;
  long h = 0;
  for (int l = 0; l < 5; l++)
    for (int k = 0; k < 25; k++) h += a[l][k];
  printf("a %ld\n", h);
}
