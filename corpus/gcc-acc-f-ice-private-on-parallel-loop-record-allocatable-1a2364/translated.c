struct rec { int *u, v; };

int main(void) {
  struct rec r;
  #pragma acc parallel loop private(r)
  for (int i = 0; i < 2; i++) r.v = 1;
}
