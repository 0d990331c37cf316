int a1;

int main(void) {
  a1 = 1;
  #pragma omp target teams reduction(+: a1)
  {}
}
