int t;
#pragma omp declare target link(t)

int main(void) {
  int s, x;
  s = 1;
  t = 1;
  #pragma omp target parallel for map(tofrom: t) reduction(+: s) shared(t)
  for (int i = 0; i < 1; i++) x = t;
}
