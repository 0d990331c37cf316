#pragma once

#include <cstddef>

// An array that lives on the device for as long as it exists.
template <typename T>
class Field {
 public:
  explicit Field(int size) : size_(size), data_(new T[size]()) {
    T *data = data_;
#pragma omp target enter data map(to: data[0:size])
  }
  ~Field() {
    T *data = data_;
    int size = size_;
#pragma omp target exit data map(delete: data[0:size])
    delete[] data;
  }
  Field(const Field &) = delete;
  Field &operator=(const Field &) = delete;

  int size() const { return size_; }
  T *data() { return data_; }
  T &operator[](int i) { return data_[i]; }

  void push() {
    T *data = data_;
    int size = size_;
#pragma omp target update to(data[0:size])
  }
  void pull() {
    T *data = data_;
    int size = size_;
#pragma omp target update from(data[0:size])
  }

 private:
  int size_;
  T *data_;
};

template <typename Body>
void for_each(int first, int last, Body body) {
#pragma omp parallel for
  for (int i = first; i < last; ++i) body(i);
}
