int main(void) {
  int s;
  #pragma omp atomic write acq_rel
  s = 0;
}
