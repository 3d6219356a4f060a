// 11 is the header of an empty object, but what follows it here is no object.
// status: 4
// err: it points into the middle of one
#include "rootwalk.h"
long RW_GC* cursor;
int main(void) {
  long RW_GC* array = rw_alloc(0, 160);
  for (int i = 0; i < 20; ++i) array[i] = i;
  cursor = &array[12];
  rw_collect();
  rw_print_i64(*cursor);
}
