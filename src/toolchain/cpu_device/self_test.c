/* Run once after the device is built. Prints "ok", or the first thing that is wrong. */
#include <omp.h>
#include <stdio.h>

int declared = 1;
#pragma omp declare target(declared)

int main(void) {
  int mapped = 1, on_host = 1, seen = 0;
  declared = 2;
#pragma omp target map(to : mapped) map(from : on_host, seen)
  {
    on_host = omp_is_initial_device();
    seen = declared + mapped;
    mapped = declared = 3;
  }
#pragma omp target update from(declared)
  if (on_host)
    puts("host");
  else if (mapped != 1 || seen != 2 || declared != 3)
    puts("data did not move as it should");
  else
    puts("ok");
  return 0;
}
