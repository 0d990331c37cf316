#include "matrix.h"

#include <cmath>
#include <stdexcept>

namespace dense {

Matrix product(const Matrix &left, const Matrix &right) {
  if (left.columns() != right.rows()) throw std::invalid_argument("the shapes do not agree");
  const int m = left.rows(), k = left.columns(), n = right.columns();
  Matrix result(m, n);
  const float *a = left.data(), *b = right.data();
  float *c = result.data();
#pragma acc parallel loop gang collapse(2) copyin(a[0:m*k], b[0:k*n]) copyout(c[0:m*n])
  for (int i = 0; i < m; ++i) {
    for (int j = 0; j < n; ++j) {
      float sum = 0.0f;
#pragma acc loop vector reduction(+: sum)
      for (int l = 0; l < k; ++l) sum += a[i * k + l] * b[l * n + j];
      c[i * n + j] = sum;
    }
  }
  return result;
}

Matrix transposed(const Matrix &matrix) {
  const int m = matrix.rows(), n = matrix.columns();
  Matrix result(n, m);
  const float *a = matrix.data();
  float *t = result.data();
#pragma acc parallel loop tile(8, 8) copyin(a[0:m*n]) copyout(t[0:m*n])
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j) t[j * m + i] = a[i * n + j];
  return result;
}

double frobenius(const Matrix &matrix) {
  const int size = matrix.rows() * matrix.columns();
  const float *a = matrix.data();
  double sum = 0.0;
#pragma acc parallel loop reduction(+: sum) copyin(a[0:size])
  for (int i = 0; i < size; ++i) sum += static_cast<double>(a[i]) * a[i];
  return std::sqrt(sum);
}

}  // namespace dense
