// Memory from malloc hides a reference to an object that lies beside a pinned one. The guard can't
// take that page away, so the object must not move.
// options: -Wno-hidden-reference
// out: 42
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "list.h"

static List* hidden;

static void* work(void* argument) {
  *hidden = ((List)argument)->next;
  List seen = *hidden;
  rw_collect();
  rw_collect();
  (*hidden)->value = 42;
  printf("%ld\n", seen->value);
  return 0;
}

int main(void) {
  hidden = (List*)malloc(sizeof *hidden);
  List pair = cons(1, cons(0, 0));
  rw_collect();  // Now the two lie side by side, whatever the collector.
  pthread_t thread;
  pthread_create(&thread, 0, work, (void*)pair);
  pthread_join(thread, 0);
}
