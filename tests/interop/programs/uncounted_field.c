// The object is said to have one reference, and has two.
// status: 3
// err: field 1 of the object at
// err: rw_alloc was told of 1 reference
#include "rootwalk.h"
struct Pair {
  long RW_GC* first;
  long RW_GC* second;
};
int main(void) {
  struct Pair RW_GC* pair = rw_alloc(1, 8);
  long RW_GC* box = rw_alloc(0, 8);
  pair->second = box;
  rw_collect();
  rw_print_i64(*pair->second);
}
