#include <stdio.h>

int main(void) {
  int s;
  #pragma omp target map(tofrom: s)
  {
    s = 1;
    #pragma omp parallel for
    for (int i = 0; i < 1; i++) {
      #pragma omp critical
      {}
      s = 2;
    }
  }
  printf("s %d\n", s);
}
