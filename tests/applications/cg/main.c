/* Conjugate gradients for the Poisson equation. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "linalg.h"

#ifndef SIDE
#define SIDE 16
#endif

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

int main(void) {
  csr a = laplacian(SIDE);
  int n = a.rows, iteration = 0;
  real *x = calloc(n, sizeof(real)), *q = calloc(n, sizeof(real));
  real *r = malloc(n * sizeof(real)), *p = malloc(n * sizeof(real));
  for (int i = 0; i < n; i++)
    r[i] = p[i] = 1.0 + 0.1 * (i % 7);
  printf("%d unknowns, %d entries\n", n, a.entries);

  double start = now();
#pragma omp target data map(tofrom: x[0:n]) map(to: r[0:n], p[0:n], q[0:n])
  {
    real rho = dot(n, r, r), first = rho;
    while (rho > 1e-12 * first && iteration < 200) {
      multiply(&a, p, q);
      real alpha = rho / dot(n, p, q);
      axpby(n, alpha, p, 1.0, x);
      axpby(n, -alpha, q, 1.0, r);
      real next = dot(n, r, r);
      axpby(n, 1.0, r, next / rho, p);
      rho = next;
      if (++iteration % 10 == 0)
        printf("iteration %3d residual %.16e\n", iteration, sqrt(rho));
    }
  }
  printf("converged after %d iterations in %.3f ms\n", iteration, 1e3 * (now() - start));
  printf("|x| = %.15g\n", sqrt(dot(n, x, x)));
  release(&a);
  free(x);
  free(r);
  free(p);
  free(q);
  return 0;
}
