// Both addresses are old when they are subtracted, but a collection came between the two casts.
// err: warning
// err: stale
// status: 3
#include "rootwalk.h"
int main(void) {
  char RW_GC* text = rw_alloc(0, 8);
  char* start = (char*)text;
  rw_collect();
  char* end = (char*)text + 3;
  rw_collect();
  rw_print_i64(end - start);
}
