int main(void) {
  int s;
  #pragma omp tile sizes(2)
  for (int i = 0; i < 2; i++)
    #pragma omp taskgroup
    s = 1;
}
