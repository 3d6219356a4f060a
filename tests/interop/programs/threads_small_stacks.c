// One thread asks for the least stack there is, and one is given its memory, which must not grow.
// out: 55 55 1
#include <limits.h>
#include <pthread.h>
#include <stdio.h>

#include "list.h"

static _Alignas(4096) char memory[1 << 18];
static int is_in_memory;

static void* work(void* unused) {
  List list = count_down(10);
  rw_collect();
  char local = 0;
  char* here = &local;
  is_in_memory = here > memory && here < memory + sizeof memory;
  printf("%ld\n", sum(list));
  return unused;
}

int main(void) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
  for (int i = 0; i < 2; i++) {
    pthread_t thread;
    if (pthread_create(&thread, &attributes, work, 0) != 0) return 1;
    pthread_join(thread, 0);
    pthread_attr_setstack(&attributes, memory, sizeof memory);
  }
  printf("%d\n", is_in_memory);
}
