int main(void) {
  int s;
  #pragma omp target
  for (int i = 0; i < 2; i++) s = (i + 1) % 1;
}
