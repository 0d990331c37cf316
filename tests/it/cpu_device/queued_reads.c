#include <stdio.h>

int main(void) {
  int relayed = 1, changed = 1, seen[2];
#pragma acc serial copy(relayed) async(1)
  relayed += 10;
#pragma acc wait(1) async(2)
#pragma acc serial copyin(relayed, changed) copyout(seen) async(2)
  {
    seen[0] = relayed;
    seen[1] = changed;
  }
  /* A race, to show when the host is read. */
  *(volatile int *)&changed = 2;
#pragma acc wait(2)
  printf("%d %d\n", seen[0], seen[1]);
}
