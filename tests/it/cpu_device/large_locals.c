#include <stdio.h>

static int last_of_many(void) {
  volatile char bytes[80 << 20];
  for (int i = sizeof bytes - 1; i >= 0; i -= 1 << 16) bytes[i] = 1;
  return bytes[sizeof bytes - 1];
}

int main(void) {
  int total = 0;
#pragma omp target parallel num_threads(3) reduction(+ : total)
  total += last_of_many();
  printf("%d\n", total);
}
