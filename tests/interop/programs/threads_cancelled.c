// A thread that is cancelled leaves its transition without returning from it.
// out: 10 55
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "list.h"

static void* sleeper(void* unused) {
  List list = count_down(10);
  while (sum(list) == 55) pause();
  return unused;
}

int main(void) {
  List list = count_down(10);
  int cancelled = 0;
  for (int i = 0; i < 10; i++) {
    pthread_t thread;
    pthread_create(&thread, 0, sleeper, 0);
    rw_collect();
    pthread_cancel(thread);
    rw_collect();
    void* result = 0;
    pthread_join(thread, &result);
    cancelled += result == PTHREAD_CANCELED;
  }
  printf("%d\n%ld\n", cancelled, sum(list));
}
