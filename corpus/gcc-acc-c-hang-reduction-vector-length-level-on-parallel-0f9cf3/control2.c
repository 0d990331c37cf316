int main(void) {
  unsigned char s;
  s = 1;
  #pragma acc parallel loop copy(s) reduction(+: s) vector_length(64) gang
  for (int i = 0; i < 2; i++) {}
}
