#include <stdio.h>

int main(void) {
  int sum = 0, unused = 7;
  #pragma omp target teams thread_limit(4) map(tofrom: sum)
  {
    #pragma omp distribute
    for (int i = 0; i < 1; i++) sum = 42;
  }
  printf("sum %d\n", sum);
  return 0;
}
