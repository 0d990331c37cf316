int main(void) {
  int s;
  for (int i = 0; i < 2; i++) s = (int)(i + 1 != 0 ? (char)55 : 'a');
}
