// `fork` and `fputs` run functions that were registered earlier, and those may collect.
// out: 42
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "rootwalk.h"
static void collect(void) { rw_collect(); }
static ssize_t on_write(void* cookie, const char* bytes, size_t count) {
  (void)cookie, (void)bytes;
  rw_collect();
  return (ssize_t)count;
}
int main(void) {
  pthread_atfork(collect, 0, 0);
  FILE* stream = fopencookie(0, "w", (cookie_io_functions_t){.write = on_write});
  setvbuf(stream, 0, _IONBF, 0);
  long RW_GC* box = rw_alloc(0, 8);
  *box = 42;
  if (fork() == 0) _exit(0);
  wait(0);
  fputs("text", stream);
  rw_print_i64(*box);
}
