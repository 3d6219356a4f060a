// The program overwrites all of malloc's records, which the report would need.
// status: 8
// err: rootwalk: error:
// err: invalid memory access
#include <stdlib.h>

#include "rootwalk.h"

int main(void) {
  rw_collect();
  volatile long* block = malloc(16);
  for (long i = 0;; i++) block[i] = i;
}
