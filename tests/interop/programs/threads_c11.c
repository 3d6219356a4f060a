// C11's threads, with a callback that allocates while the other threads wait for it.
// out: 43
#include <stdio.h>
#include <threads.h>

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

static long sum(List list) {
  long total = 0;
  for (; list; list = list->next) total += list->value;
  return total;
}

static once_flag once = ONCE_FLAG_INIT;
static mtx_t lock;
static List shared;

static void begin(void) {
  shared = cons(40, 0);
  rw_collect();
}

static int add_one(void* unused) {
  List node = cons(1, unused ? shared : 0);
  call_once(&once, begin);
  mtx_lock(&lock);
  rw_collect();
  node->next = shared;
  shared = node;
  mtx_unlock(&lock);
  return 0;
}

int main(void) {
  mtx_init(&lock, mtx_plain);
  thrd_t threads[3];
  for (int i = 0; i < 3; i++) thrd_create(&threads[i], add_one, 0);
  for (int i = 0; i < 3; i++) thrd_join(threads[i], 0);
  printf("%ld\n", sum(shared));
}
