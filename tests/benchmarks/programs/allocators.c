// usage: allocators THREADS SCALE
// The threads share one job: to make SCALE thousand small trees, none of which lives long.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "trees.h"

static void* make_trees(void* count) {
  long nodes = 0;
  for (long i = 0; i < (long)count; i++) nodes += count_nodes(make_tree(6));
  return (void*)nodes;
}

int main(int count, char** words) {
  pthread_t threads[16];
  long thread_count = count == 3 ? strtol(words[1], 0, 10) : 0;
  if (thread_count < 1 || thread_count > 16) return 2;
  long share = strtol(words[2], 0, 10) * 1000 / thread_count;
  for (int i = 0; i < thread_count; i++) pthread_create(&threads[i], 0, make_trees, (void*)share);
  long total = 0;
  for (int i = 0; i < thread_count; i++) {
    void* nodes = 0;
    pthread_join(threads[i], &nodes);
    total += (long)nodes;
  }
  printf("%ld\n", total);
}
