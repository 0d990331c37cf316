/* Velocity moments of a distribution function on a phase-space grid, in single precision. */
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { NX = 24, NV = 128, STEPS = 6 };
enum { DENSITY, MOMENTUM, ENERGY, MOMENTS };

static const float VMAX = 6.0f;
static float f[NX][NV], g[NX][NV];

#pragma omp declare target
static float velocity(int j, float vmax) {
  return -vmax + (j + 0.5f) * (2.0f * vmax / NV);
}
#pragma omp end declare target

static void maxwellian(void) {
  for (int i = 0; i < NX; i++) {
    float density = 1.0f + 0.1f * cosf(6.2831853f * i / NX);
    for (int j = 0; j < NV; j++) {
      float v = velocity(j, VMAX) - 0.5f;
      f[i][j] = density * expf(-0.5f * v * v) * 0.39894228f;
    }
  }
}

/* One upwind step of free streaming, with periodic ends. */
static void stream(float courant) {
  float vmax = VMAX;
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 0; i < NX; i++) {
    for (int j = 0; j < NV; j++) {
      float c = courant * velocity(j, vmax) / vmax;
      int upwind = c > 0.0f ? (i + NX - 1) % NX : (i + 1) % NX;
      float weight = c > 0.0f ? c : -c;
      g[i][j] = (1.0f - weight) * f[i][j] + weight * f[upwind][j];
    }
  }
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 0; i < NX; i++)
    for (int j = 0; j < NV; j++)
      f[i][j] = g[i][j];
}

static void totals(float *out) {
  float mass = 0.0f, momentum = 0.0f, energy = 0.0f, vmax = VMAX;
#pragma omp target teams distribute parallel for collapse(2) reduction(+: mass, momentum, energy) \
    map(tofrom: mass, momentum, energy)
  for (int i = 0; i < NX; i++) {
    for (int j = 0; j < NV; j++) {
      float v = velocity(j, vmax);
      mass += f[i][j];
      momentum += v * f[i][j];
      energy += 0.5f * v * v * f[i][j];
    }
  }
  float cell = 2.0f * VMAX / NV / NX;
  out[DENSITY] = mass * cell;
  out[MOMENTUM] = momentum * cell;
  out[ENERGY] = energy * cell;
}

/* How many cells of a column are occupied: all of them, and those that move to the right. */
static void occupied(int i, int *all, int *right) {
  int count[2] = {0, 0};
  for (int j = 0; j < NV; j++)
    count[0] += f[i][j] > 0.01f;
  int moving = 0;
#pragma omp simd reduction(+: moving)
  for (int j = NV / 2; j < NV; j++)
    moving += f[i][j] > 0.01f;
  count[1] += moving;
  *all = count[0];
  *right = count[1];
}

int main(void) {
  float first[MOMENTS], now[MOMENTS];
  maxwellian();
  double start = omp_get_wtime();
#pragma omp target data map(tofrom: f) map(alloc: g)
  {
    totals(first);
    printf("%5s %14s %14s %14s\n", "step", "density", "momentum", "energy");
    for (int t = 1; t <= STEPS; t++) {
      stream(0.8f);
      totals(now);
      printf("%5d %14.7f %14.7f %14.7f\n", t, now[DENSITY], now[MOMENTUM], now[ENERGY]);
    }
  }
  double elapsed = omp_get_wtime() - start;

  int all, right;
  occupied(NX / 2, &all, &right);
  printf("occupied cells: %d, of which %d move right\n", all, right);
  float drift = fabsf(now[DENSITY] - first[DENSITY]) / first[DENSITY];
  printf("mass drift %.3e\n", drift);
  printf("conservation %s\n", drift < 1e-4f ? "PASSED" : "FAILED");
  printf("elapsed %g s\n", elapsed);
  return drift < 1e-4f ? EXIT_SUCCESS : EXIT_FAILURE;
}
