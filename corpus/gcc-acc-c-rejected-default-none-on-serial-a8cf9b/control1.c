int s;
#pragma acc declare create(s)

int main(void) {
  #pragma acc serial
  s = 1;
}
