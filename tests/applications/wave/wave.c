/* An acoustic wave in a layered rod, with a Ricker source and three receivers. */
#include <math.h>
#include <stdio.h>
#include <time.h>

#define N 400
#define STEPS 120
#define RECEIVERS 3

static const double DX = 5.0;
static const double DT = 0.001;
static const int receiver_at[RECEIVERS] = {190, 205, 220};

static double ricker(double t) {
  double a = 3.141592653589793 * 25.0 * (t - 0.04);
  return (1.0 - 2.0 * a * a) * exp(-a * a);
}

static void build_model(double *speed, double *damping) {
  for (int i = 0; i < N; i++) {
    speed[i] = i < 210 ? 1500.0 : 2400.0;
    int edge = i < N - 1 - i ? i : N - 1 - i;
    damping[i] = edge < 20 ? exp(-0.0004 * (20 - edge) * (20 - edge)) : 1.0;
  }
}

static void advance(const double *restrict speed, const double *restrict damping, const double *restrict now,
                    double *restrict old) {
  double factor = DT * DT / (DX * DX);
#pragma acc parallel loop present(speed[0:N], damping[0:N], now[0:N], old[0:N])
  for (int i = 2; i < N - 2; i++) {
    double curvature = -2.5 * now[i] + (4.0 / 3.0) * (now[i - 1] + now[i + 1]) - (now[i - 2] + now[i + 2]) / 12.0;
    old[i] = damping[i] * (2.0 * now[i] - old[i] + factor * speed[i] * speed[i] * curvature);
  }
}

static void inject(double *field, double amount) {
#pragma acc serial present(field[0:N])
  field[N / 2] += amount;
}

static double power(const double *field) {
  double sum = 0.0;
#pragma acc parallel loop reduction(+: sum) present(field[0:N])
  for (int i = 0; i < N; i++)
    sum += field[i] * field[i];
  return sum;
}

/* Scales the recorded part of a trace so that its peak is 1. */
static double normalised_sum(const double *samples, int recorded) {
  double trace[2 * STEPS] = {0.0}, peak = 0.0, sum = 0.0;
  for (int t = 0; t < recorded; t++) {
    trace[t] = samples[t];
    peak = fmax(peak, fabs(trace[t]));
  }
#pragma acc data copy(trace)
  {
#pragma acc parallel loop
    for (int t = 0; t < recorded; t++)
      trace[t] /= peak;
  }
  for (int t = 0; t < recorded; t++)
    sum += fabs(trace[t]);
  return sum;
}

int main(void) {
  static double speed[N], damping[N], first[N], second[N];
  static double traces[RECEIVERS][STEPS];
  double *now = first, *old = second;
  build_model(speed, damping);
  printf("Courant number %.3f\n", 2400.0 * DT / DX);

  clock_t start = clock();
#pragma acc data copyin(speed, damping) copy(first, second)
  for (int t = 0; t < STEPS; t++) {
    advance(speed, damping, now, old);
    double *swap = now;
    now = old;
    old = swap;
    inject(now, ricker(t * DT));
#pragma acc update self(now[180:50])
    for (int r = 0; r < RECEIVERS; r++)
      traces[r][t] = now[receiver_at[r]];
    if ((t + 1) % 30 == 0)
      printf("t = %.3f s, power %.14e\n", (t + 1) * DT, power(now));
  }
  double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;

  for (int r = 0; r < RECEIVERS; r++) {
    printf("receiver %d:", r);
    for (int t = 0; t < STEPS; t++)
      printf(" %.6e", traces[r][t]);
    printf("\n");
    printf("receiver %d has a normalised area of %.10f\n", r, normalised_sum(traces[r], STEPS));
  }
  printf("CPU time: %.4f s\n", seconds);
  return 0;
}
