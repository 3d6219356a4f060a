#include <rootwalk.h>

#include "scale.h"

long sum(long RW_GC* box);

static long RW_GC* new_box(long value) {
  long RW_GC* box = rw_alloc(0, 8);
  rw_collect();
  *box = value;
  return box;
}

int main(void) {
  long RW_GC* first = new_box(1);
  rw_collect();
  long RW_GC* boxes[2];
  for (int i = 0; i < 2; ++i) {
    boxes[i] = new_box(i + *first);
  }
  rw_print_i64(sum(boxes[1]));
  return 0;
}
