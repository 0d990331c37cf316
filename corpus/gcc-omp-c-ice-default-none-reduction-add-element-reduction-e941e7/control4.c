int main(void) {
  int a[2], s;
  a[1] = 1;
  s = 2;
  #pragma omp target teams firstprivate(s) default(none) reduction(+: a[s - 1])
  {}
}
