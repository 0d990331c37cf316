int main(void) {
  int s;
  #pragma omp taskgroup
  s = 1;
}
