int main(void) {
  int s;
  s = 1;
  #pragma omp atomic update acq_rel
  s *= 1;
}
