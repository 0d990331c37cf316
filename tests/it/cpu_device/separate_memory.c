#include <stdio.h>

int main(void) {
  int sent = 1, returned = 2, seen = 0;
  unsigned unsent = 3, fresh = 0;
#pragma omp target map(to : sent) map(tofrom : returned) map(alloc : unsent) map(from : seen, fresh)
  {
    seen = sent;
    fresh = unsent;
    sent = 10;
    returned += 20;
  }
  printf("%d %d %d %x\n", sent, returned, seen, fresh);
}
