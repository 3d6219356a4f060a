// A word with a high tag that nobody declared passes for no address, and its object is lost.
// status: 3
// err: whose high bits are not among --tag-bits
#include "rootwalk.h"

typedef char RW_GC* Value;
int main(void) {
  Value RW_GC* record = (Value RW_GC*)rw_alloc(1, 0);
  Value box = rw_alloc(0, 8);
  *record = box + (1L << 60);
  rw_collect();
  return (*record)[-(1L << 60)];
}
