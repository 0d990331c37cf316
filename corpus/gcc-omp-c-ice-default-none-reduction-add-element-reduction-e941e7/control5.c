int main(void) {
  int a[2], s;
  a[1] = 1;
  s = 2;
  #pragma omp target parallel for firstprivate(s) default(none) reduction(+: a[s - 1])
  for (int i = 0; i < 2; i++) {}
}
