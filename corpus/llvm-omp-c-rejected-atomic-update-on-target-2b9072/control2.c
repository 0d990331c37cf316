int main(void) {
  int s;
  s = 1;
  #pragma omp target
  s += 1;
}
