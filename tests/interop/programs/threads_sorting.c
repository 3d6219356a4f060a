// qsort works on an object, which must not move while it does. And a poll leaves errno alone.
// out: 0 63 1
// err: @qsort is defined elsewhere and may collect
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "rootwalk.h"

static int compare(const void* a, const void* b) { return *(const int*)a - *(const int*)b; }

static void* collect(void* unused) {
  for (int i = 0; i < 10; i++) rw_collect();
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, collect, 0);
  int RW_GC* numbers = rw_alloc(0, 64 * sizeof(int));
  for (int i = 0; i < 64; i++) numbers[i] = i * 5 % 64;
  qsort((void*)numbers, 64, sizeof(int), compare);
  int same = write(-1, "", 1) < 0;
  for (int i = 0; i < 10; i++) same = same && errno == EBADF;
  printf("%d %d %d\n", numbers[0], numbers[63], same);
  pthread_join(thread, 0);
}
