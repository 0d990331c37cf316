struct rec { int u, *v; };
struct rec r;
#pragma omp declare target to(r)

int main(void) {
  int s;
  r.u = 1;
  #pragma omp target update to(r.u)
  #pragma omp target
  s = r.u;
}
