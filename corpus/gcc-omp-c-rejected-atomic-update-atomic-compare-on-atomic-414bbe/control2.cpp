#define MAX(x, y) ((x) > (y) ? (x) : (y))

int main(void) {
  long s;
  if (1) {}
  else s = MAX(s, 1L + 1L);
}
