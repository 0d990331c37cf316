int main(void) {
  long s;
  if (1) {
  } else {
    #pragma omp atomic compare
    if (s < 1L + 1L) { s = 1L + 1L; }
  }
}
