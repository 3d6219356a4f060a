// A word that is no longer a root may hold anything, and the others stay roots.
// out: 0 2
#include <stdlib.h>

#include "rootwalk.h"

typedef long RW_GC* Box;
int main(void) {
  Box* slots = (Box*)calloc(3, sizeof(Box));
  for (int i = 0; i < 3; i++) {
    rw_add_root((void*)&slots[i]);
    rw_add_root((void*)&slots[i]);
    Box box = rw_alloc(0, 8);
    *box = i;
    slots[i] = box;
  }
  rw_remove_root((void*)&slots[1]);
  rw_remove_root((void*)&slots[1]);
  rw_remove_root(0);
  *(long*)&slots[1] += 8;  // As a root, this would stop the run.
  rw_collect();
  rw_print_i64(*slots[0]);
  rw_print_i64(*slots[2]);
}
