// A global and a `static` that hold references are roots.
// out: 42 7
#include "rootwalk.h"
struct Node {
  struct Node RW_GC* next;
  long value;
};
struct Node RW_GC* list;

static long count(void) {
  static long RW_GC* counter;
  if (!counter) counter = rw_alloc(0, 8);
  rw_collect();
  return *counter += 1;
}

int main(void) {
  list = rw_alloc(1, 8);
  list->value = 42;
  for (int i = 0; i < 6; ++i) count();
  rw_print_i64(list->value);
  rw_print_i64(count());
}
