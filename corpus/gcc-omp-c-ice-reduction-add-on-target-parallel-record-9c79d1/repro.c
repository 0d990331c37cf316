struct rec { int u; };
#pragma omp declare reduction(plus: struct rec: omp_out = (struct rec){omp_out.u + omp_in.u}) \
    initializer(omp_priv = (struct rec){0})

int main(void) {
  struct rec r;
  r.u = 1;
  #pragma omp parallel reduction(plus: r)
  {}
}
