// The runtime has its own note of where this object is, and must not blame that.
// status: 3
// err: which was held across this call
#include "rootwalk.h"
int main(void) {
  rw_alloc(0, 8);
  long* second = (long*)(long RW_GC*)rw_alloc(0, 8);
  rw_alloc(0, 8);
  rw_collect();
  rw_print_i64(*second);
}
