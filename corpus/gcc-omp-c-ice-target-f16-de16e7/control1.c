int main(void) {
  int a;
  #pragma omp target
  for (int i = 0; i < 2; i++) a = (int)(_Float16)i;
}
