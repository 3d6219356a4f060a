// status: 4
// err: that was given to rw_add_root
#include <stdlib.h>

#include "rootwalk.h"
int main(void) {
  long* cell = malloc(sizeof *cell);
  *cell = 12345;
  rw_add_root(cell);
  rw_collect();
  free(cell);
}
