#ifndef LINALG_H
#define LINALG_H

typedef double real;

/* A matrix in compressed rows. */
typedef struct {
  int rows;
  int entries;
  int *start;
  int *column;
  real *value;
} csr;

csr laplacian(int side);
void release(csr *a);
void multiply(const csr *a, const real *x, real *y);
real dot(int n, const real *x, const real *y);
void axpby(int n, real a, const real *x, real b, real *y);

#endif
