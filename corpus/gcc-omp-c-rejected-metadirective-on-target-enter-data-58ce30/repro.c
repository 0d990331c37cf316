int main(void) {
  int s;
  #pragma omp metadirective when(user={condition(1)}: target enter data map(to: s))
}
