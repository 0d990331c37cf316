int a1[2];

int main(void) {
  a1[1] = 1;
  #pragma omp target teams
  {}
}
