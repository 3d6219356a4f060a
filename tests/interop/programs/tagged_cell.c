// A tagged reference in a local whose address is taken, and a number that looks like an address.
// options: --tag-bits=3 --numbers=4:4
// out: 3 1
#include "rootwalk.h"

typedef char RW_GC* Value;
static void collect_twice(Value* cell) {
  rw_collect();
  if (*cell) rw_collect();
}

int main(void) {
  long RW_GC* box = rw_alloc(1, 8);
  box[0] = box[1] = (long)box | 4;
  Value cell = (Value)box + 3;
  collect_twice(&cell);
  box = (long RW_GC*)(cell - 3);
  rw_print_i64((long)cell & 3);
  rw_print_i64(box[0] == box[1]);
}
