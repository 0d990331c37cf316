int main(void) {
  int s;
  #pragma omp teams default(none)
  #pragma omp distribute private(s)
  for (int i = 0; i < 2; i++) s = 1;
}
