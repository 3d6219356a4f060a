// status: 8
// err: invalid memory access (SIGSEGV) at
#include "rootwalk.h"
int main(void) {
  long RW_GC* array = rw_alloc(0, 80);
  rw_collect();
  rw_collect();
  array[-1000000] = 1;  // In a space that was emptied, but no collection is to blame.
}
