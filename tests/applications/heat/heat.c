/* Explicit solution of the heat equation on a square plate, checked against the analytic decay. */
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#define PI 3.14159265358979323846
#define AT(i, j) ((i) * n + (j))

typedef struct {
  int cells;
  int steps;
  double alpha;
  double dx;
  double dt;
} config_t;

static config_t default_config(void) {
  config_t c;
  c.cells = 48;
  c.steps = 40;
  c.alpha = 0.1;
  c.dx = 1.0 / (c.cells + 1);
  c.dt = 0.2 * c.dx * c.dx / c.alpha;
  return c;
}

static double exact(const config_t *c, double t, int i, int j) {
  double x = (i + 1) * c->dx, y = (j + 1) * c->dx;
  return exp(-2.0 * c->alpha * PI * PI * t) * sin(PI * x) * sin(PI * y);
}

static void initialise(const config_t *c, double *u, double *next) {
  int n = c->cells;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      u[AT(i, j)] = exact(c, 0.0, i, j);
      next[AT(i, j)] = 0.0;
    }
  }
}

static void step(int n, double r, const double *u, double *next) {
#pragma omp target teams distribute parallel for collapse(2) map(to: u[0:n*n]) map(from: next[0:n*n])
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      double north = i > 0 ? u[AT(i - 1, j)] : 0.0;
      double south = i < n - 1 ? u[AT(i + 1, j)] : 0.0;
      double west = j > 0 ? u[AT(i, j - 1)] : 0.0;
      double east = j < n - 1 ? u[AT(i, j + 1)] : 0.0;
      next[AT(i, j)] = (1.0 - 4.0 * r) * u[AT(i, j)] + r * (north + south + west + east);
    }
  }
}

static double energy(int n, const double *u) {
  double total = 0.0;
#pragma omp target teams distribute parallel for reduction(+: total) map(to: u[0:n*n]) map(tofrom: total)
  for (int k = 0; k < n * n; k++)
    total += u[k];
  return total;
}

/* Adds the temperature of the surroundings, which the solver leaves out. */
static void add_ambient(int n, double *u, double ambient) {
#pragma omp parallel for schedule(static)
  for (int k = 0; k < n * n; k++)
    u[k] = u[k] + ambient;
}

static double error_norm(const config_t *c, const double *u) {
  int n = c->cells;
  double sum = 0.0;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      double d = u[AT(i, j)] - exact(c, c->steps * c->dt, i, j);
      sum += d * d;
    }
  }
  return sqrt(sum) * c->dx;
}

int main(void) {
  config_t c = default_config();
  int n = c.cells;
  double r = c.alpha * c.dt / (c.dx * c.dx);
  double *u = malloc(sizeof(double) * n * n);
  double *next = malloc(sizeof(double) * n * n);
  if (!u || !next) {
    fprintf(stderr, "out of memory\n");
    return 1;
  }
  printf("Grid %d x %d, %d steps, r = %.4f\n", n, n, c.steps, r);
  initialise(&c, u, next);

  double start = omp_get_wtime();
#pragma omp target enter data map(to: u[0:n*n], next[0:n*n])
  for (int t = 1; t <= c.steps; t++) {
    step(n, r, u, next);
    double *swap = u;
    u = next;
    next = swap;
    if (t % 10 == 0)
      printf("step %4d  energy %.15e\n", t, energy(n, u));
  }
#pragma omp target exit data map(from: u[0:n*n]) map(delete: next[0:n*n])
  double seconds = omp_get_wtime() - start;

  printf("L2 error      %.6e\n", error_norm(&c, u));
  add_ambient(n, u, 20.0);
  printf("Mean (deg C)  %.10f\n", energy(n, u) / (n * n));
  printf("Solve time    %.6f s\n", seconds);
  printf("Bandwidth     %.2f MB/s\n", 1e-6 * 2 * sizeof(double) * n * n * c.steps / seconds);
  free(u);
  free(next);
  return 0;
}
