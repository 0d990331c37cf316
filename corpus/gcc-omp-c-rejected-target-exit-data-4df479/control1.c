#include <stdlib.h>

int main(void) {
  int *a[3];
  a[2] = malloc(2 * sizeof(int));
}
