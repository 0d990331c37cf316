int main(void) {
  int a[2];
  #pragma omp target
  a[1] = (int)(_Float16)0;
}
