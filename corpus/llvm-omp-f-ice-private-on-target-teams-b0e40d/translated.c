int main(void) {
  int s;
  #pragma omp target teams private(s)
  {
    s = 1;
    #pragma omp distribute
    for (int i = 0; i < 2; i++) {}
  }
}
