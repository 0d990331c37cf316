struct rec { int u; };
#pragma omp declare mapper(rec_map: struct rec o) map(tofrom: o)

int main(void) {
  struct rec r;
  #pragma omp target map(mapper(rec_map), tofrom: r) defaultmap(none: aggregate)
  r.u = 1;
}
