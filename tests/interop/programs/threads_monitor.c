// A queue whose lock and condition are inside the object, with helpers that take plain pointers.
// out: 820
#include <pthread.h>
#include <stdio.h>

#include "list.h"

struct Queue {
  List items;
  pthread_mutex_t lock;
  pthread_cond_t filled;
};
static struct Queue RW_GC* queue;

static void lock(pthread_mutex_t* mutex) { pthread_mutex_lock(mutex); }

static void* produce(void* first) {
  for (long i = 1; i <= 20; i++) {
    List node = cons((long)first + i, 0);
    if (i % 8 == 0) rw_collect();
    pthread_mutex_t* mutex = (pthread_mutex_t*)&queue->lock;
    lock(mutex);
    node->next = queue->items;
    queue->items = node;
    pthread_cond_signal((pthread_cond_t*)&queue->filled);
    pthread_mutex_unlock((pthread_mutex_t*)&queue->lock);
  }
  return 0;
}

static List take(void) {
  pthread_mutex_t* mutex = (pthread_mutex_t*)&queue->lock;
  pthread_mutex_lock(mutex);
  while (!queue->items)
    pthread_cond_wait((pthread_cond_t*)&queue->filled, (pthread_mutex_t*)&queue->lock);
  List node = queue->items;
  queue->items = node->next;
  pthread_mutex_unlock((pthread_mutex_t*)&queue->lock);
  return node;
}

int main(void) {
  queue = rw_alloc(1, sizeof *queue - sizeof(List));
  pthread_t threads[2];
  for (long i = 0; i < 2; i++) pthread_create(&threads[i], 0, produce, (void*)(20 * i));
  List taken = 0;
  for (int i = 0; i < 40; i++) taken = cons(take()->value, taken);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], 0);
  printf("%ld\n", sum(taken));
}
