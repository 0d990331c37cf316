struct rec { int u, v[2]; };
#pragma omp declare mapper(struct rec o) map(tofrom: o.v)

int main(void) {
  struct rec r;
  r.u = 1;
}
