int main(void) {
  int a, s;
  a = 1;
  s = 1;
  #pragma omp target depend(out: a) map(tofrom: s) firstprivate(a)
  for (int i = 0; i < 4; i++) s += a;
}
