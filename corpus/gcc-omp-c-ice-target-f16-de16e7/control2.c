int main(void) {
  long a[2];
  #pragma omp target
  for (int i = 0; i < 2; i++) a[1] = (long)i;
}
