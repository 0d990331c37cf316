int main(void) {
  int a[4], s;
  for (int k = 0; k < 4; k++) a[k] = 1;
  s = 1;
  #pragma omp target depend(out: a) map(tofrom: s) firstprivate(a)
  for (int i = 0; i < 4; i++) s += a[i];
}
