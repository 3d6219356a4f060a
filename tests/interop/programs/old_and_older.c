// Both addresses are old when they are subtracted, but a collection came between the two casts.
// err: stale
// status: 3
#include "rootwalk.h"
static char* address_of(char RW_GC* object) { return (char*)object; }
int main(void) {
  char RW_GC* text = rw_alloc(0, 8);
  char* start = address_of(text);
  rw_collect();
  char* end = address_of(text) + 3;
  rw_collect();
  rw_print_i64(end - start);
}
