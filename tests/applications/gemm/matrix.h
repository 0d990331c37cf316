#ifndef MATRIX_H
#define MATRIX_H

#include <string>
#include <vector>

namespace dense {

class Matrix {
 public:
  Matrix(int rows, int columns) : rows_(rows), columns_(columns), values_(rows * columns) {}
  int rows() const { return rows_; }
  int columns() const { return columns_; }
  float *data() { return values_.data(); }
  const float *data() const { return values_.data(); }
  float &operator()(int i, int j) { return values_[i * columns_ + j]; }
  float operator()(int i, int j) const { return values_[i * columns_ + j]; }

 private:
  int rows_, columns_;
  std::vector<float> values_;
};

Matrix product(const Matrix &a, const Matrix &b);
Matrix transposed(const Matrix &a);
double frobenius(const Matrix &a);

}  // namespace dense

#endif
