int main(void) {
  _Bool a;
  a = 1;
  #pragma omp target teams reduction(&&: a)
  {}
}
