// `distance` is given an old address on either side, so only the probe can tell the calls apart.
// out: 3
// err: stale
// status: 3
#include "rootwalk.h"
static long subtract(char* to, char* from) { return to - from; }
static long distance(char* from, char* to) { return subtract(to, from); }
int main(void) {
  char RW_GC* text = rw_alloc(0, 8);
  char* start = (char*)text;
  char* end = (char*)text + 3;
  rw_collect();
  rw_print_i64(distance(start, end));
  rw_print_i64(distance(start, (char*)text + 3));
  rw_print_i64(distance((char*)text, end));
}
