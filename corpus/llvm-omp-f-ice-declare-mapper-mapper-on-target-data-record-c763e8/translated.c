struct rec { int u; };
#pragma omp declare mapper(rec_map: struct rec o) map(tofrom: o.u)
int s;

int main(void) {
  struct rec r;
  #pragma omp target data map(mapper(rec_map), tofrom: r)
  s = 1;
}
