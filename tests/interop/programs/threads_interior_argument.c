// Each worker is given its own element of one array on the heap, and returns a list. The results
// wait as plain pointers while other threads start and end.
// out: 6 10 15
#include <pthread.h>
#include <stdio.h>

#include "list.h"

static void* nothing(void* unused) { return unused; }

static void* work(void* element) {
  long RW_GC* length = (long RW_GC*)element;
  rw_collect();
  return (void*)count_down(*length);
}

int main(void) {
  long RW_GC* lengths = rw_alloc(0, 3 * sizeof(long));
  void* results[3];
  pthread_t thread;
  for (int i = 0; i < 3; i++) {
    lengths[i] = 3 + i;
    pthread_create(&thread, 0, work, (void*)&lengths[i]);
    pthread_join(thread, &results[i]);
    pthread_create(&thread, 0, nothing, 0);
    pthread_join(thread, 0);
    rw_collect();
  }
  for (int i = 0; i < 3; i++) printf("%ld\n", sum((List)results[i]));
}
