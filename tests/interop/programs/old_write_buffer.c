// status: 3
// err: stale pointer
#include <unistd.h>

#include "rootwalk.h"
int main(void) {
  char RW_GC* text = rw_alloc(0, 8);
  char* bytes = (char*)text;
  rw_collect();
  return write(1, bytes, 1) < 0;
}
