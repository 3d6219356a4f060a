// usage: spinners THREADS SCALE
// The threads only compute, so nothing but a poll can stop them. `main` collects SCALE times.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "trees.h"

static atomic_int is_done;

static void* spin(void* unused) {
  Tree tree = make_tree(4);
  while (!is_done) {
    if (count_nodes(tree) != 31) abort();
  }
  return unused;
}

int main(int count, char** words) {
  pthread_t threads[16];
  long thread_count = count == 3 ? strtol(words[1], 0, 10) : 0;
  if (thread_count < 1 || thread_count > 16) return 2;
  for (int i = 0; i < thread_count; i++) pthread_create(&threads[i], 0, spin, 0);
  for (long i = strtol(words[2], 0, 10); i > 0; i--) {
    usleep(500);  // They are all back at work by then.
    rw_collect();
  }
  is_done = 1;
  for (int i = 0; i < thread_count; i++) pthread_join(threads[i], 0);
  puts("done");
}
