int main(void) {
  int s;
  for (int i = 0; i < 2; i++)
    #pragma omp taskgroup
    s = 1;
}
