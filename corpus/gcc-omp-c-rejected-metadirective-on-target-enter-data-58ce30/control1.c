int main(void) {
  int s;
  #pragma omp target enter data map(to: s)
}
