// One cast makes both addresses, on two trips round a loop that collects.
// err: stale
// status: 3
#include "rootwalk.h"
int main(void) {
  char RW_GC* text = rw_alloc(0, 8);
  char* previous = 0;
  for (int i = 0; i < 2; ++i) {
    char* current = (char*)text + i;
    rw_collect();
    if (previous) rw_print_i64(current - previous);
    previous = current;
  }
}
