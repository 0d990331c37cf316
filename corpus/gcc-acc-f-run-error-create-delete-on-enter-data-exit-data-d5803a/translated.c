struct rec { int u, v; };

int main(void) {
  struct rec r;
  #pragma acc enter data create(r.u, r.v)
  #pragma acc enter data create(r.v, r.u)
  #pragma acc exit data delete(r.u, r.v)
  #pragma acc enter data create(r.v, r.u)
}
