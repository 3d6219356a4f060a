// status: 3
// err: stale pointer
// err: which was held across this call
#include "rootwalk.h"
int main(void) {
  char RW_GC* text = rw_alloc(0, 16);
  char* end = (char*)text + 16;
  long count = 0;
  for (char RW_GC* at = text; (char*)at < end; ++at, ++count) rw_collect();
  rw_print_i64(count);
}
