struct rec { int u, v; };

int main(void) {
  struct rec o;
  int t, s;
  s = 0;
  #pragma omp target firstprivate(s) map(tofrom: o.v) map(tofrom: t) map(tofrom: o.u)
  {}
}
