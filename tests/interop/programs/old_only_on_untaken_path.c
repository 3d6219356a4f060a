// The compiler can't tell that `cursor` is cast again after every collection, so it adds a probe.
// out: 3 1
// err: warning
#include <stdint.h>

#include "rootwalk.h"
int main(int argc, char** argv) {
  char RW_GC* text = rw_alloc(0, 8);
  const uintptr_t before = (uintptr_t)text;
  char* cursor = (char*)text + 3;
  if (argc > 0) rw_collect();
  if (argv[0]) cursor = (char*)text + 3;
  rw_print_i64(cursor - (char*)text);
  rw_print_i64(before != (uintptr_t)text);
}
