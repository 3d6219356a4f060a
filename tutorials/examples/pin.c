// A collection comes while C code has the plain address of an object, which is therefore pinned.
#include <rootwalk.h>
#include <stdio.h>

// This stands for `read`: it waits, a collection comes meanwhile, and then it writes.
static void* fill(void* buffer) {
  rw_collect();
  *(long*)buffer = 42;
  return NULL;
}

int main(void) {
  long RW_GC* box = rw_alloc(0, sizeof(long));
  rw_call_blocking(fill, (void*)box);
  rw_collect();
  printf("%ld\n", *box);
  return 0;
}
