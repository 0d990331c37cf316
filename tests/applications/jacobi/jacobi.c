/* Jacobi relaxation of Laplace's equation. The problem is described in plate.cfg. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

struct options {
  int rows, columns, limit;
  double tolerance, top, left;
};

static int read_options(const char *name, struct options *o) {
  FILE *file = fopen(name, "r");
  char key[32];
  double value;
  if (file == NULL) {
    perror(name);
    return 0;
  }
  memset(o, 0, sizeof *o);
  while (fscanf(file, "%31s = %lf", key, &value) == 2) {
    if (strcmp(key, "rows") == 0)
      o->rows = (int)value;
    else if (strcmp(key, "columns") == 0)
      o->columns = (int)value;
    else if (strcmp(key, "limit") == 0)
      o->limit = (int)value;
    else if (strcmp(key, "tolerance") == 0)
      o->tolerance = value;
    else if (strcmp(key, "top") == 0)
      o->top = value;
    else if (strcmp(key, "left") == 0)
      o->left = value;
    else
      fprintf(stderr, "%s: unknown key %s\n", name, key);
  }
  fclose(file);
  return o->rows > 2 && o->columns > 2;
}

static double sweep(int n, int m, double *restrict a, double *restrict b) {
  double change = 0.0;
#pragma acc parallel loop collapse(2) reduction(max: change) present(a[0:n*m], b[0:n*m])
  for (int i = 1; i < n - 1; i++) {
    for (int j = 1; j < m - 1; j++) {
      b[i * m + j] = 0.25 * (a[i * m + j - 1] + a[i * m + j + 1] + a[(i - 1) * m + j] + a[(i + 1) * m + j]);
      change = fmax(change, fabs(b[i * m + j] - a[i * m + j]));
    }
  }
#pragma acc parallel loop collapse(2) present(a[0:n*m], b[0:n*m])
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++)
      a[i * m + j] = b[i * m + j];
  return change;
}

static void save(const char *name, int n, int m, const double *a) {
  FILE *file = fopen(name, "w");
  if (file == NULL)
    return;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++)
      fprintf(file, "%g ", a[i * m + j]);
    fputc('\n', file);
  }
  fclose(file);
}

int main(void) {
  struct options o;
  if (!read_options("plate.cfg", &o))
    return 1;
  time_t started = time(NULL);
  printf("Run started on %s", ctime(&started));
  int n = o.rows, m = o.columns, iteration = 0;
  double *a = calloc(n * m, sizeof(double)), *b = calloc(n * m, sizeof(double));
  for (int j = 0; j < m; j++)
    a[j] = o.top;
  for (int i = 0; i < n; i++)
    a[i * m] = o.left;
  printf("Jacobi relaxation on a %d x %d mesh\n", n, m);

  double change = 1.0, mean = 0.0;
#pragma acc data copy(a[0:n*m]) create(b[0:n*m])
  {
    while (change > o.tolerance && iteration < o.limit) {
      change = sweep(n, m, a, b);
      printf("%5d, %0.8f\n", iteration++, change);
    }
#pragma acc parallel loop reduction(+: mean) present(a[0:n*m])
    for (int k = 0; k < n * m; k++)
      mean += a[k] / (n * m);
  }

  printf("%s after %d sweeps\n", change > o.tolerance ? "Stopped" : "Converged", iteration);
  printf("mean %.17g, centre %.17g\n", mean, a[n / 2 * m + m / 2]);
  printf("Total: %.0f s\n", difftime(time(NULL), started));
  save("plate.out", n, m, a);
  free(a);
  free(b);
  return 0;
}
