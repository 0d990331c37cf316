int main(void) {
  int s;
  s = 1;
  #pragma omp target
  #pragma omp atomic update
  s *= -1;
}
