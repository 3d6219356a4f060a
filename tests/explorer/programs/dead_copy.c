// Two variables hold one object across a collection, and only one is read afterwards.
#include <rootwalk.h>

int main(void) {
  long RW_GC* used = rw_alloc(0, sizeof(long));
  long RW_GC* done = used;
  rw_collect();
  return (int)used[0];
}
