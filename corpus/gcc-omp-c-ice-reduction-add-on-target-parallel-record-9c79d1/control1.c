struct rec { int u; };

int main(void) {
  struct rec r;
  r.u = 1;
  #pragma omp parallel
  {}
}
