int main(void) {
  int a[2], s;
  a[1] = 1;
  s = 2;
  #pragma omp target teams distribute parallel for firstprivate(s) default(none)
  for (int i = 0; i < 2; i++) {}
}
