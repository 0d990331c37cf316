struct rec { int u, *v; };

int main(void) {
  struct rec r;
  #pragma omp target thread_limit(1) map(alloc: r)
  r.u = 1;
}
