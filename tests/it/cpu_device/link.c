#include <omp.h>
#include <stdio.h>

int linked = 1;
#pragma omp declare target link(linked)

static void twice(void) { linked *= 2; }

int main(void) {
  linked = 4;
#pragma omp target map(tofrom : linked)
  twice();
  printf("%d on %d devices\n", linked, omp_get_num_devices());
}
