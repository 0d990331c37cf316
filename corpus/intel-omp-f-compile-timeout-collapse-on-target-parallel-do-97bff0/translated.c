int main(void) {
  #pragma omp parallel sections
  {
    #pragma omp section
    #pragma omp target parallel for collapse(2)
    for (int i = 0; i < 2; i++)
      for (int j = 0; j < 2; j++) {}
  }
}
