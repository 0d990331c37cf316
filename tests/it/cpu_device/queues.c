/* Looks at results before their waits, which no legal program does, to see when work happens. */
#include <openacc.h>
#include <stdio.h>

static int done[4];

static void mark(int which, int queue) {
  int value = which + 1;
#pragma acc serial async(queue) copyout(done[which : 1])
  done[which] = value;
}

static void show(void) { printf("%d%d%d%d\n", done[0], done[1], done[2], done[3]); }

int main(void) {
  mark(0, 1);
#pragma acc wait(1) async(2)
  mark(1, 1);
  mark(2, 2);
  mark(3, 3);
  show();
#pragma acc wait(2)
  show();
  while (!acc_async_test(3)) continue;
  show();
  acc_wait_all_async(2);
  acc_wait(2);
  show();
}
