// The dead head of a queue lies beside a pinned object, and must not keep all its successors alive.
// Nor may the pin hold on to the whole of a large heap whose objects all lie across pages' edges.
// environment: ROOTWALK_HEAP_LIMIT=8
// out: 2000000 1
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

#include "list.h"

static List tail;
static List RW_GC* table;

static void* work(void* pinned) {
  uintptr_t before = (uintptr_t)table[0];
  long count = 0;
  for (; count < 2000000; count++) {
    List next = cons(count, 0);
    tail->next = next;
    tail = next;
  }
  rw_collect();
  printf("%ld\n%d\n", count, before != (uintptr_t)table[0]);
  return pinned;
}

int main(void) {
  table = (List RW_GC*)rw_alloc(20000, 0);
  rw_alloc(0, 0);
  for (int i = 0; i < 20000; i++) {
    List node = rw_alloc(1, 16);
    table[i] = node;
  }
  tail = cons(0, 0);
  pthread_t thread;
  pthread_create(&thread, 0, work, (void*)table[19999]);
  pthread_join(thread, 0);
}
