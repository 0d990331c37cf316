/* Linked into a host build of a written program. With OFFSMITH_SHAKE set it changes what the program
   may not rely on, so that the lines of output which do rely on it show. It must compile as C and as C++,
   under the program's flags, and give way to the program's own names. */
#include <fenv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

#define STAND_IN(type, name, parameters) \
  __attribute__((weak)) type shaken_##name parameters __asm__(#name); \
  type shaken_##name parameters

long shaker_syscall(long number, ...) __asm__("syscall");

static int is(const char *shake) {
  const char *asked = getenv("OFFSMITH_SHAKE");
  return asked && !strcmp(asked, shake);
}

__attribute__((constructor)) static void set_rounding(void) {
  if (is("up")) fesetround(FE_UPWARD);
  if (is("down")) fesetround(FE_DOWNWARD);
}

/* Each look at a clock takes a quarter of an hour or so. */
static long delay(void) {
  static long seconds;
  return is("clock") ? seconds += 997 + seconds % 13 : 0;
}

STAND_IN(int, clock_gettime, (int id, long *now)) {
  int status = (int)shaker_syscall(SYS_clock_gettime, (long)id, now);
  now[0] += delay();
  return status;
}

STAND_IN(int, gettimeofday, (long *now, void *zone)) {
  int status = (int)shaker_syscall(SYS_gettimeofday, now, zone);
  if (now) now[0] += delay();
  return status;
}

STAND_IN(int, getrusage, (int who, long *usage)) {
  int status = (int)shaker_syscall(SYS_getrusage, (long)who, usage);
  usage[0] += delay();
  return status;
}

STAND_IN(long, time, (long *copy)) {
  long now[2];
  shaken_clock_gettime(0, now);
  return copy ? (*copy = now[0]) : now[0];
}

STAND_IN(long, clock, (void)) {
  long used[2];
  shaken_clock_gettime(2, used);
  return used[0] * 1000000 + used[1] / 1000;
}

/* What an implementation chooses, for C and for Fortran. */
#define CHOICE(name, usual, other) \
  STAND_IN(int, name, (void)) { return is("choices") ? other : usual; } \
  STAND_IN(int, name##_, (void)) { return shaken_##name(); }

CHOICE(omp_get_num_teams, 1, 3)
CHOICE(omp_get_max_teams, 1, 3)
CHOICE(omp_get_num_threads, 1, 3)
CHOICE(omp_get_max_threads, 1, 3)
CHOICE(omp_get_thread_limit, 1, 3)
CHOICE(omp_get_num_devices, 0, 3)
CHOICE(omp_is_initial_device, 1, 0)
CHOICE(acc_get_num_devices, 0, 3)
STAND_IN(int, acc_get_num_devices_h_, (void)) { return shaken_acc_get_num_devices(); }
