// status: 5
// err: in @descend: stack overflow
#include "rootwalk.h"
static long descend(long depth) {
  volatile char buffer[200000];
  buffer[0] = (char)depth;
  return depth < 0 ? 0 : descend(depth + 1) + buffer[0];
}
int main(void) { rw_print_i64(descend(0)); }
