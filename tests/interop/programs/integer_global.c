// A global whose type hides its reference is named in the report.
// status: 3
// err: stale pointer
// err: the global @hidden
#include "rootwalk.h"
long hidden;
int main(void) {
  hidden = (long)rw_alloc(0, 8);
  rw_collect();
  rw_collect();
  rw_print_i64(*(long RW_GC*)hidden);
}
