struct rec { int u; };

int main(void) {
  struct rec r;
  #pragma omp target enter data map(to: r.u)
}
