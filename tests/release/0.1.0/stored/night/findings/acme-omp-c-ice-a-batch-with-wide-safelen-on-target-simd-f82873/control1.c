#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

void offsmith_probe(int reports) {
  static int known = -1;
  int on_device = known;
  if (on_device < 0) {
    #pragma omp target map(tofrom: on_device)
    on_device = !omp_is_initial_device() ? 1 : 0;
  }
  known = on_device;
  if (reports) printf("@@offsmith device %d\n", on_device);
}

void c0_run(void) {
  #pragma omp target simd
  for (int i = 0; i < 2; i++) {}
}

int main(int argc, char **argv) {
  static void (*const cases[])(void) = {c0_run};
  setvbuf(stdout, NULL, _IOLBF, 0);
  offsmith_probe(0);
  for (int k = argc > 1 ? atoi(argv[1]) : 0; k < 1; k++) {
    printf("@@offsmith begin %d\n", k);
    cases[k]();
    printf("@@offsmith end %d\n", k);
  }
}
