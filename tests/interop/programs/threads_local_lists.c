// Each thread keeps a list in a thread-local variable, and they meet at a barrier.
// out: 10 20 30 7
#include <pthread.h>
#include <stdio.h>

#include "list.h"

static _Thread_local List mine;
static pthread_barrier_t barrier;

static void* count(void* step) {
  for (int i = 0; i < 10; i++) {
    mine = cons((long)step, mine);
    int turn = pthread_barrier_wait(&barrier);
    if (turn != 0) rw_collect();
  }
  return (void*)sum(mine);
}

int main(void) {
  mine = cons(7, 0);
  pthread_barrier_init(&barrier, 0, 3);
  pthread_t threads[3];
  for (long i = 0; i < 3; i++) pthread_create(&threads[i], 0, count, (void*)(i + 1));
  for (int i = 0; i < 3; i++) {
    void* total;
    pthread_join(threads[i], &total);
    printf("%ld\n", (long)total);
  }
  printf("%ld\n", sum(mine));
}
