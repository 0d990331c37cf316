struct rec { int u, v; };

int main(void) {
  struct rec r;
  r.u = 1;
  r.v = 1;
  #pragma acc serial
  #pragma acc atomic update
  r.u += r.v;
}
