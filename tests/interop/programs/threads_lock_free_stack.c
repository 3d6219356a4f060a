// Threads push to one stack by compare-and-swap, and main takes it all by an exchange.
// out: 1830
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "list.h"

static _Atomic(List) top;

static void* push_some(void* first) {
  for (long i = 1; i <= 20; i++) {
    List node = cons((long)first + i, 0);
    List old = atomic_load(&top);
    if (i % 8 == 0) rw_collect();
    do {
      node->next = old;
    } while (!atomic_compare_exchange_weak(&top, &old, node));
  }
  return 0;
}

int main(void) {
  pthread_t threads[3];
  for (long i = 0; i < 3; i++) pthread_create(&threads[i], 0, push_some, (void*)(20 * i));
  for (int i = 0; i < 3; i++) pthread_join(threads[i], 0);
  List all = atomic_exchange(&top, (List)0);
  rw_collect();
  printf("%ld\n", sum(all));
}
