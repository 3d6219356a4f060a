#include <rootwalk.h>

#include "scale.h"

__attribute__((section(".text.unused"))) void unused(void) { rw_print_i64(0); }

__attribute__((section(".text.own"))) long sum(long RW_GC* box) {
  long total = twice(*box);
  total += thrice(*box);
  return total;
}
