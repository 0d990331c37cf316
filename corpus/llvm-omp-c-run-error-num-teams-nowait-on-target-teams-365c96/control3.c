int main(void) {
  #pragma omp target teams num_teams(2) nowait
  {}
  #pragma omp taskwait
  #pragma omp target parallel for
  for (int i = 0; i < 2; i++) {}
}
