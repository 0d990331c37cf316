#include <stdio.h>

int counter = 1;
const int steps[2] = {10, 20};
#pragma omp declare target(counter, steps)

static void advance(int which) { counter += steps[which]; }

int main(void) {
  counter = 100;
#pragma omp target
  advance(0);
  printf("%d\n", counter);
#pragma omp target update from(counter)
  printf("%d\n", counter);
  counter = 200;
#pragma omp target map(always, tofrom : counter) map(always, to : steps)
  advance(1);
  printf("%d\n", counter);
}
