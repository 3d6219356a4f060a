// status: 4
// err: that was given to rw_add_root
#include <stdlib.h>

#include "rootwalk.h"
int main(void) {
  long* cell = malloc(sizeof *cell);
  *cell = 12345;  // This is left alone,
  rw_add_root(cell);
  rw_collect();
  if (*cell != 12345) return 1;
  *(char RW_GC**)cell = (char RW_GC*)rw_alloc(0, 16) + 8;  // but this is a mistake.
  rw_collect();
  free(cell);
}
