#include "linalg.h"

#include <stdlib.h>

static void append(csr *a, int column, real value) {
  a->column[a->entries] = column;
  a->value[a->entries] = value;
  a->entries++;
}

csr laplacian(int side) {
  csr a;
  a.rows = side * side;
  a.entries = 0;
  a.start = malloc((a.rows + 1) * sizeof(int));
  a.column = malloc(5 * a.rows * sizeof(int));
  a.value = malloc(5 * a.rows * sizeof(real));
  for (int row = 0; row < a.rows; row++) {
    int i = row / side, j = row % side;
    a.start[row] = a.entries;
    if (i > 0) append(&a, row - side, -1.0);
    if (j > 0) append(&a, row - 1, -1.0);
    append(&a, row, 4.0);
    if (j < side - 1) append(&a, row + 1, -1.0);
    if (i < side - 1) append(&a, row + side, -1.0);
  }
  a.start[a.rows] = a.entries;
  return a;
}

void release(csr *a) {
  free(a->start);
  free(a->column);
  free(a->value);
}

void multiply(const csr *a, const real *x, real *y) {
  int n = a->rows, entries = a->entries;
  const int *start = a->start, *column = a->column;
  const real *value = a->value;
#pragma omp target teams distribute parallel for map(to: start[0:n+1], column[0:entries], value[0:entries]) \
    map(to: x[0:n]) map(from: y[0:n])
  for (int row = 0; row < n; row++) {
    real sum = 0.0;
    for (int k = start[row]; k < start[row + 1]; k++)
      sum += value[k] * x[column[k]];
    y[row] = sum;
  }
}

real dot(int n, const real *x, const real *y) {
  real sum = 0.0;
#pragma omp target teams distribute parallel for reduction(+: sum) map(to: x[0:n], y[0:n]) map(tofrom: sum)
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  return sum;
}

void axpby(int n, real a, const real *x, real b, real *y) {
#pragma omp target teams distribute simd map(to: x[0:n]) map(tofrom: y[0:n])
  for (int i = 0; i < n; i++)
    y[i] = a * x[i] + b * y[i];
}
