// status: 3
// err: memory from malloc
#include <stdlib.h>

#include "rootwalk.h"
int main(void) {
  long RW_GC** cell = (long RW_GC**)malloc(sizeof *cell);
  *cell = rw_alloc(0, 8);
  rw_collect();
  rw_print_i64(**cell);
  free((void*)cell);
}
