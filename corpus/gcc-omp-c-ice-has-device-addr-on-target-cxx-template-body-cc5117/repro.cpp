template <typename T>
static void main_as(void) {
  T a[2];
  #pragma omp target enter data map(to: a)
  #pragma omp target data use_device_addr(a)
  #pragma omp target has_device_addr(a)
  {}
}
int main(void) {
  main_as<int>();
}
