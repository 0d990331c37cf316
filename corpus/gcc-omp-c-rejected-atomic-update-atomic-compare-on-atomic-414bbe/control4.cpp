int main(void) {
  long s;
  if (1) {
  } else {
    #pragma omp atomic update
    s += 1L + 1L;
  }
}
