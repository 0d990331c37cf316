int s;
#pragma acc declare create(s)

int main(void) {
  #pragma acc serial default(none) copy(s)
  s = 1;
}
