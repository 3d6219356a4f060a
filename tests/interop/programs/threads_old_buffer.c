// Another thread moves an object during a join, and its old address then goes to the kernel.
// status: 3
// err: is carried across the call to
#include <pthread.h>
#include <unistd.h>

#include "rootwalk.h"

static void* collect(void* unused) {
  rw_collect();
  return unused;
}

int main(void) {
  char RW_GC* buffer = rw_alloc(0, 8);
  pthread_t thread;
  char* old = (char*)buffer;
  pthread_create(&thread, 0, collect, 0);
  pthread_join(thread, 0);
  write(1, old, 1);
  return buffer[0];
}
