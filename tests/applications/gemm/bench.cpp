// Times matrix products of several sizes, and checks them against the host.
#include <chrono>
#include <cmath>
#include <cstdio>

#include "matrix.h"

using dense::Matrix;

static Matrix filled(int rows, int columns, float phase) {
  Matrix matrix(rows, columns);
  for (int i = 0; i < rows; ++i)
    for (int j = 0; j < columns; ++j) matrix(i, j) = std::sin(phase + 0.37f * i + 0.11f * j * j);
  return matrix;
}

static double largest_error(const Matrix &a, const Matrix &b, const Matrix &c) {
  double largest = 0.0;
  for (int i = 0; i < c.rows(); ++i) {
    for (int j = 0; j < c.columns(); ++j) {
      double sum = 0.0;
      for (int l = 0; l < a.columns(); ++l) sum += static_cast<double>(a(i, l)) * b(l, j);
      largest = std::fmax(largest, std::fabs(sum - c(i, j)));
    }
  }
  return largest;
}

int main() {
  int failures = 0;
  std::printf("%6s %16s %12s %10s\n", "size", "norm", "error", "MFLOP/s");
  for (int size = 16; size <= 64; size *= 2) {
    const Matrix a = filled(size, size + 8, 0.0f), b = dense::transposed(filled(size, size + 8, 1.0f));
    const auto start = std::chrono::steady_clock::now();
    const Matrix c = dense::product(a, b);
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    const double error = largest_error(a, b, c), flops = 2.0 * size * size * (size + 8);
    std::printf("%6d %16.8f %12.3e %10.1f\n", size, dense::frobenius(c), error, 1e-6 * flops / time.count());
    failures += error > 1e-3;
  }
  std::puts(failures == 0 ? "Solution validates" : "Solution does NOT validate");
  return failures;
}
