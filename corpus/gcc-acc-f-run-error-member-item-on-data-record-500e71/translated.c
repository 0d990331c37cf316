struct rec { int u[2]; };

int main(void) {
  struct rec r;
  for (int k = 0; k < 2; k++) r.u[k] = 1;
  #pragma acc data copy(r.u[0:1])
  {}
}
