struct rec { int u, v; };
struct box { int u; };

int main(void) {
  struct rec o;
  struct box r;
  int t, s;
  s = 0;
  #pragma omp target map(tofrom: r) firstprivate(s) map(tofrom: o.v) map(tofrom: t) map(tofrom: o.u)
  {}
}
