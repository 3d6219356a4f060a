// Three ways to wait without sleeping: a counted loop, a lock that is only tried, and tail calls.
// out: 3
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "rootwalk.h"

typedef struct Node RW_GC* List;
struct Node {
  List next;
  long value;
};

static List cons(long value, List next) {
  List node = rw_alloc(1, sizeof(long));
  node->next = next;
  node->value = value;
  return node;
}

static atomic_int started, finished, total;
static pthread_spinlock_t lock;

static int wait_by_calls(List node);
static int wait_again(List node) { __attribute__((musttail)) return wait_by_calls(node); }
static int wait_by_calls(List node) {
  if (finished) return (int)node->value;
  __attribute__((musttail)) return wait_again(node);
}

static void* spin(void* way) {
  List node = cons(1, 0);
  started++;
  if ((long)way == 0) {
    for (unsigned i = 0; i < 4000000000U && !finished; i++) continue;
  } else if ((long)way == 1) {
    while (pthread_spin_trylock(&lock) != 0) continue;
  }
  total += wait_by_calls(node);
  return 0;
}

int main(void) {
  pthread_spin_init(&lock, 0);
  pthread_spin_lock(&lock);
  pthread_t threads[3];
  for (long i = 0; i < 3; i++) pthread_create(&threads[i], 0, spin, (void*)i);
  while (started < 3) sched_yield();
  rw_collect();
  finished = 1;
  pthread_spin_unlock(&lock);
  for (int i = 0; i < 3; i++) pthread_join(threads[i], 0);
  printf("%d\n", total);
}
