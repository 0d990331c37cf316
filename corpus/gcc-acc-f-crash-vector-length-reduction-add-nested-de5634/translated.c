int main(void) {
  long s;
  int t;
  s = 0;
  t = 0;
  #pragma acc parallel loop vector_length(64) async copy(s, t) reduction(+: s) reduction(+: t)
  for (int i = 0; i < 2; i++)
    #pragma acc loop reduction(+: s) reduction(+: t)
    for (int j = 0; j < 2; j++) {}
  #pragma acc wait
}
