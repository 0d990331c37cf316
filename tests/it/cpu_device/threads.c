#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>

static void *add_one(void *argument) {
  int *total = argument;
#pragma omp target map(tofrom : total[0 : 1])
  ++*total;
  return NULL;
}

static int meeting(void) {
  int arrived = 0;
#pragma omp target data map(tofrom : arrived)
#pragma omp parallel num_threads(3)
#pragma omp target map(alloc : arrived)
  {
    __atomic_add_fetch(&arrived, 1, __ATOMIC_SEQ_CST);
    while (__atomic_load_n(&arrived, __ATOMIC_SEQ_CST) < 3) sched_yield();
  }
  return arrived;
}

static int deferred(void) {
  enum { CHAINS = 100 };
  int values[CHAINS], total = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  for (int i = 0; i < CHAINS; i++) {
#pragma omp target nowait depend(out : values[i]) map(from : values[i : 1])
    values[i] = i;
#pragma omp task depend(inout : values[i]) shared(values)
    add_one(&values[i]);
  }
  for (int i = 0; i < CHAINS; i++) total += values[i];
  return total;
}

int main(void) {
  /* The first region comes from a thread that then ends. */
  int total = 0;
  pthread_t thread;
  pthread_create(&thread, NULL, add_one, &total);
  pthread_join(thread, NULL);
  add_one(&total);
  printf("%d %d %d\n", total, meeting(), deferred());
}
