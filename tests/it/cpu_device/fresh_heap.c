#include <stdio.h>
#include <stdlib.h>

int main(void) {
  volatile unsigned *block = malloc(4096);
  printf("%x %x\n", block[0], block[1023]);
}
