// C11's threads, with a callback that allocates while the other threads wait for it.
// out: 43
#include <stdio.h>
#include <threads.h>

#include "list.h"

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
