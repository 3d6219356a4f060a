// A button in memory from malloc holds a reference, and tells the collector so. It prints 1.
#include <rootwalk.h>
#include <stdio.h>
#include <stdlib.h>

struct Button {
  long RW_GC* presses;
};

int main(void) {
  long RW_GC* presses = rw_alloc(0, sizeof(long));
  struct Button* button = malloc(sizeof *button);
  button->presses = presses;
  rw_add_root((void*)&button->presses);
  rw_collect();
  *button->presses += 1;
  printf("%ld\n", *presses);
  rw_remove_root((void*)&button->presses);
  free(button);
  return 0;
}
