// Old addresses with no collection between their casts may be compared and subtracted.
// out: 0 -3 1 -2 2 -1
#include "rootwalk.h"
int main(void) {
  char RW_GC* text = rw_alloc(0, 8);
  char* start = (char*)text;
  char* end = (char*)text + 3;
  for (char* at = start; at < end; ++at) {
    rw_collect();
    rw_print_i64(at - start);
    rw_print_i64(at - end);
  }
}
