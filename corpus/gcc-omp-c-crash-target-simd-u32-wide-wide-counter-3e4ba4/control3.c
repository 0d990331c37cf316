int main(void) {
  int a[2];
  #pragma omp target
  a[4294967276u - 4294967276u] = 1;
}
