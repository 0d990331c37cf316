/* Reaches the memory named by the argument from the wrong side, through a disguised pointer. */
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned global;

int main(int count, char **arguments) {
  unsigned local, seen = 0, *place = &local;
  if (!strcmp(arguments[1], "static")) place = &global;
  if (!strcmp(arguments[1], "small")) place = malloc(20000);
  if (!strcmp(arguments[1], "large")) place = malloc(64 << 20);
  if (!strcmp(arguments[1], "device")) place = omp_target_alloc(sizeof *place, 0);
  *(volatile unsigned *)place = 5;
  uintptr_t address = (uintptr_t)place;
#pragma omp target map(from : seen)
  {
    seen = *(unsigned *)address;
    *(unsigned *)address = 6;
  }
  printf("%x %x\n", seen, *(volatile unsigned *)place);
}
