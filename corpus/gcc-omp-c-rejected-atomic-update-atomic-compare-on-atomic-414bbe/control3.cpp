int main(void) {
  int s;
  if (1) {
  } else {
    #pragma omp atomic compare
    if (s < (int)(1L + 1L)) { s = (int)(1L + 1L); }
  }
}
