int main(void) {
  #pragma acc parallel loop gang worker vector tile(1)
  for (int i = 0; i < 2; i++) {}
}
